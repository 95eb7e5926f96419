"""The code of an Octave hand-in."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from pyport.bridge import mfile
from pyport.handin.code import Code, Definition, Loop
from pyport.handin.files import HandIn, limit_size
from pyport.handin.octave_facts import facts_of, parameters_of
from pyport.handin.octave_source import Source, stem_of
from pyport.result import Place

# The course's machinery for submitting, with its lib/ folder. It is nobody's work, and it asks for a password.
_COURSE_LIBRARY = {"submitwithconfiguration", "submitweb", "makevalidfieldname", "jsonopt", "mergestruct"}
_COURSE_LIBRARY |= {"loadjson", "savejson", "loadubjson", "saveubjson", "varargin2struct"}


def read(handin: HandIn, data: Mapping[str, bytes]) -> Code:
    """`data` is the exercise's data files, the main one first."""
    files = sorted((handin.library | handin.code).items())
    texts = {f: mfile.decode(b) for f, b in files if f.lower().endswith(".m") and not _is_for_submitting(f, b)}
    limit_size(texts.values())
    sources = [Source(file, text) for file, text in texts.items()]
    offered = {posixpath.basename(name).lower(): content for name, content in [*data.items(), *handin.data.items()]}
    return Code(
        "octave",
        {(file, None): text for file, text in texts.items()},
        [
            Definition(
                Place(source.file, None, node.line),
                node.last_line,
                partial(facts_of, node),
                source.name_of(node),
                parameters_of(node),
            )
            for source in sources
            for node in source.definitions
        ],
        [Loop(Place(s.file, None, n.line), n.last_line, partial(facts_of, n)) for s in sources for n in s.loops],
        _programs(sources, [source for source in sources if source.file in handin.code]),
        offered,
        main_data=next((posixpath.basename(name).lower() for name in data), None),
        neighbours=[file for file in texts if file not in handin.code],
        left_beside=handin.left_beside,
        ages=handin.ages,
    )


def _is_for_submitting(file: str, content: bytes) -> bool:
    stem = stem_of(file).lower()
    if stem == "submit":
        return bool(re.search(rb"submitWithConfiguration|ml-class|coursera\.org", content))
    return stem in _COURSE_LIBRARY


def _programs(sources: Sequence[Source], own: Sequence[Source]) -> dict[str, list[str]]:
    index = _Index(sources)
    uses = {source.file: index.used_by(source) for source in own if not source.is_class}
    scripts = [source.file for source in own if source.is_script]
    run_by_others = {file for script in scripts for file in uses[script][1:]}
    programs: dict[str, list[str]] = {}
    reached: set[str] = set()
    for script in sorted(scripts, key=run_by_others.__contains__):  # of scripts that run each other, one is kept
        if script not in reached:
            programs[script] = uses[script]
            reached.update(uses[script])
    return programs | {file: used for file, used in uses.items() if file not in reached}


class _Index:
    """The files that each name may stand for."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.scripts: dict[str, list[Source]] = defaultdict(list)
        self.functions: dict[str, list[Source]] = defaultdict(list)
        declared: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            if source.is_script:
                self.scripts[stem_of(source.file)].append(source)
            if source.main:
                self.functions[source.name_of(source.main)].append(source)
                declared[mfile.signature_of(source.main).name].append(source)
        # A file that was renamed still serves for the name inside it, if no other file has that name.
        self.functions = declared | self.functions

    def used_by(self, start: Source) -> list[str]:
        """The file, and those that it uses, directly or through one another."""
        found = [start]
        settled = {stem_of(start.file)}
        for source in found:
            local = {source.name_of(function) for function in source.functions}
            if source.is_script:
                settled |= local
            for names, files in ((source.scripts_run, self.scripts), (source.mentions, self.functions)):
                for name in sorted((names & files.keys()) - settled - local):
                    settled.add(name)
                    nearest = max(files[name], key=lambda other: _nearness(start.file, other.file))
                    found += [nearest] * (nearest not in found)
        return [source.file for source in found]


def _nearness(file: str, other: str) -> tuple[int, int]:
    folders = file.split("/")[:-1], other.split("/")[:-1]
    return len(posixpath.commonprefix(folders)), -len(folders[1])
