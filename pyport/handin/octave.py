"""The definitions in an Octave hand-in."""

import posixpath
import re
from collections.abc import Collection, Mapping
from functools import cached_property

from pyport.bridge import mfile
from pyport.handin.definition import Contents, Definition, Parameter
from pyport.handin.files import HandIn, limit_size
from pyport.result import Excerpt, Place
from pyport.sandbox.calls import OctaveProgram


def read(handin: HandIn, data: Mapping[str, bytes]) -> Contents:
    texts = {f: mfile.decode(b) for f, b in sorted((handin.library | handin.code).items()) if f.lower().endswith(".m")}
    limit_size(texts.values())
    every: list[OctaveDefinition] = []
    files = {posixpath.basename(name): content for name, content in {**data, **handin.data}.items()}
    for file, text in texts.items():
        stem = posixpath.basename(file)[:-2]
        main = mfile.signature(text)
        if main:  # Octave calls it by its file's name, unless a download has spoilt that
            name = stem if re.fullmatch(r"[A-Za-z]\w*", stem, re.ASCII) else main.name
            every.append(OctaveDefinition(name, file, main, text, every, files))
        for function in mfile.functions(text)[1 if main else 0 :]:
            signature = mfile.signature_of(function)
            alone = "\n" * (function.line - 1) + text[function.start : function.end] + "\n"  # on its own lines
            if signature.name:
                every.append(OctaveDefinition(signature.name, file, signature, alone, every, files))
    definitions = [definition for definition in every if definition.place.file in handin.code]
    return Contents(definitions, {(file, None): text for file, text in texts.items()}, left_beside=handin.left_beside)


class OctaveDefinition(Definition):
    is_python = False

    def __init__(
        self,
        name: str,
        file: str,
        signature: mfile.Signature,
        source: str,
        every: list["OctaveDefinition"],
        files: Mapping[str, bytes],
    ) -> None:
        self.name, self.source, self.file = name, source, file
        self.place = Place(file, None, signature.line)
        self.parameters = tuple(Parameter(name) for name in signature.parameters)
        self._signature, self._every, self._files = signature, every, files

    @cached_property
    def _body(self) -> list[str]:
        return mfile.without_comments(self.source).split("\n")[self._signature.line : self._signature.last_line]

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.place, self.source.split("\n")[self._signature.line - 1 : self._signature.last_line])

    @property
    def computes(self) -> bool:
        return bool(re.search(r"[-+*/^\\]", re.sub(r"(?m)^[ \t]*f?printf.*", "", "\n".join(self._body))))

    @property
    def variables(self) -> Collection[str]:
        declared = re.findall(r"(?m)^[ \t]*global\b([\w ]*)", "\n".join(self._program.sources.values()))
        return " ".join(declared).split()

    @property
    def is_garbled(self) -> bool:
        return "arguments" not in self.needs  # a block that only MATLAB reads

    @cached_property
    def needs(self) -> Collection[str]:
        return set(re.findall(r"\w+", mfile.without_comments("\n".join(self._program.sources.values()))))

    @cached_property
    def _program(self) -> OctaveProgram:
        def nearness(other: OctaveDefinition) -> tuple[bool, bool, int]:
            return (
                other is self,
                other.file == self.file,
                len(posixpath.commonprefix([other.file, self.file])),
            )

        nearest = {other.name: other for other in sorted(self._every, key=nearness)}
        sources = mfile.needed({name: other.source for name, other in nearest.items()}, [self.name])
        text = "\n".join(sources.values())
        files = {name: content for name, content in self._files.items() if name in text}
        origins = {name: nearest[name].file for name in sources}
        return OctaveProgram(self.name, self._signature.outputs, sources, origins, files)

    def program(self, supplied: frozenset[str] = frozenset()) -> OctaveProgram:
        return self._program

    def place_of_output(self, position: int) -> Place:
        names = self._signature.outputs[position : position + 1]
        setting = re.compile(rf"\s*{''.join(names)}\s*(\(.*?\))?\s*[-+]?=")
        lines = [k for k, line in enumerate(self._body, self._signature.line + 1) if names and setting.match(line)]
        return Place(self.file, None, lines[-1]) if lines else self.place
