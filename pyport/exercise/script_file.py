"""The exercise that a script makes, with its function files and data. It has no functions until the script has run."""

import re
from pathlib import Path

from pyport.bridge import lexer, mfile
from pyport.bridge.statements import Block, parse, statements
from pyport.errors import PyportError
from pyport.exercise.model import Exercise
from pyport.exercise.reference import named_files
from pyport.exercise.script import Script
from pyport.values.tolerance import Tolerance


def read_script(file: Path) -> Script | None:
    """None for a function file. A function that neither takes nor gives anything is a script in all but name."""
    if file.suffix != ".m" or not file.is_file():
        raise PyportError(f"The reference must be an .m file, and {file} is not one.")
    source = mfile.decode(file.read_bytes())
    signature = mfile.signature(source)
    if signature is None:
        return Script(file.name, source)
    if signature.parameters or signature.outputs:
        return None
    main = mfile.functions(source)[0]
    for frame in filter(None, (main.closer, main.head)):
        source = _blanked(source, frame.start, frame.end)
    return Script(file.name, source)


def from_script(script: Script, folder: Path, tolerance: Tolerance) -> Exercise:
    """Functions that the script itself defines become files, so that they can be called without it."""
    source, own = script.source, {}
    for block in parse(script.source):
        if isinstance(block, Block) and block.keyword == "function":
            own[mfile.signature_of(block).name] = "\n" * (block.line - 1) + source[block.start : block.end] + "\n"
            source = _blanked(source, block.start, block.end)
    beside = {name: text for name, text in _on_path(source, folder).items() if f"{name}.m" != script.file}
    sources = mfile.needed(beside | own, [source])
    code = [source, *sources.values()]
    data = named_files([*code, *_names_put_together(code, folder)], folder)
    return Exercise(script.file, sources, data, "", (), tolerance, script=Script(script.file, source, script.only))


def scripts_that_call(file: Path) -> list[Script]:
    """Its own %!test blocks, and then the scripts beside it that reach it, those that call it themselves first."""
    sources, name = mfile.read_folder(file.parent), file.stem
    reaching = [
        Script(f"{other}.m", text, name)
        for other, text in sources.items()
        if mfile.signature(text) is None and name in mfile.needed(sources, [text])
    ]
    reaching.sort(key=lambda script: name not in mfile.needed({name: ""}, [script.source]))
    tests = _tests_as_script(sources[name])
    return [Script(f"the tests in {file.name}", tests, name)] * bool(tests.strip()) + reaching


def _tests_as_script(source: str) -> str:
    """Each test on its own lines. One that fails still shows its calls, and does not stop the next."""
    lines, closing = [], ""
    for line in source.split("\n"):
        opening = re.match(r"[%#]!([a-z]+)\s*(?:<[^>]*>)?(.*)", line)
        if opening:
            kind, rest = opening.groups()
            begun = {"assert": f"try, assert {rest}", "function": f"function {rest}"}.get(kind, "if false")
            begun = {"test": f"try, {rest}", "xtest": f"try, {rest}", "shared": "try"}.get(kind, begun)
            lines.append(f"{closing}{begun}")
            closing = "end, "
        else:
            lines.append(line[2:] if line.startswith(("%!", "#!")) and closing else "")
    return "\n".join([*lines, closing])


def _on_path(source: str, folder: Path) -> dict[str, str]:
    """The .m files beside it, in private/, and in the folders below it that it adds to the path."""
    found: dict[str, str] = {}
    for statement in statements(source):
        words = [token.text for token in statement.tokens]
        named = (folder / lexer.text_of(token) for token in statement.tokens if token.kind in ("string", "word"))
        for added in [*named, *[folder] * ("pwd" in words)] if words[0] == "addpath" else ():
            if added.is_dir() and added.resolve().is_relative_to(folder.resolve()):
                below = {file.parent for file in added.rglob("*.m")} if "genpath" in words else {added}
                for each in sorted(below):
                    found |= mfile.read_folder(each)
    return found | mfile.read_folder(folder) | mfile.read_folder(folder / "private")


def _names_put_together(code: list[str], folder: Path) -> list[str]:
    """The files that sprintf('run%d.csv', k), [name '.csv'] or fullfile('data', 'x.csv') may mean, as strings."""
    strings = {lexer.text_of(t) for text in code for t in lexer.code_tokens(text) if t.kind == "string"}
    folders = ["", *(f"{text.rstrip('/')}/" for text in strings if re.fullmatch(r"[\w-]+/?", text))]
    names = (text for text in strings if re.fullmatch(r"[\w%*-]*\.[A-Za-z]\w{1,3}", text))
    patterns = [re.sub(r"^(?=\.)|%\d*[dis]", "*", name).replace("**", "*") for name in names]
    found = (
        file.relative_to(folder).as_posix()
        for below in folders
        if (folder / below).is_dir()
        for pattern in patterns
        for file in (folder / below).glob(pattern)
    )
    return ["'" + name.replace("'", "''") + "';" for name in sorted(set(found))]


def _blanked(source: str, start: int, end: int) -> str:
    return source[:start] + re.sub(r"[^\n]", " ", source[start:end]) + source[end:]
