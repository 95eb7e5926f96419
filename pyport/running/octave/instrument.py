"""Add to a hand-in's text the statements that report on it. Every line keeps its number, and nothing is displayed.

The added statements call the functions in helpers/. They do nothing unless the global pyport_on is true.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pyport.bridge import lexer, mfile
from pyport.bridge.statements import Block, Node, Statement, walk
from pyport.handin.octave_source import Source, is_function

SITES_PER_FILE = 10**6  # pyport_site is a script's number times this, plus the line that it has reached
_GLOBALS = "global pyport_on pyport_passes pyport_most;"


@dataclass(frozen=True)
class Probes:
    """What to report: every call and loop, or, in a rerun, the variables around one loop."""

    numbers: Mapping[Node, int]  # of each definition and loop
    target: Node | None = None
    dials: Collection[str] = ()


def functions_text(source: Source, nodes: Sequence[Node], probes: Probes) -> str:
    """These consecutive functions of a file."""
    text = _Text(probes)
    for node in walk(nodes):
        if isinstance(node, Statement):
            text.statement(node)
        elif node.is_loop:
            text.loop(node)
        elif is_function(node):
            text.function(node)
    return text.applied(source.text, nodes[0].start, nodes[-1].end)


def script_text(source: Source, nodes: Sequence[Node], probes: Probes, number: int, staged: Collection[str]) -> str:
    """These consecutive statements of a script, for eval. Its functions are left out, as they are staged."""
    text = _Text(probes)
    held: set[str] = set()
    for node in walk(nodes, into_functions=False):
        if isinstance(node, Block) or node.keyword not in lexer.OPENERS | lexer.DIVIDERS | lexer.CLOSERS:
            text.add(node.start, f"pyport_site = {number * SITES_PER_FILE + node.line}; ")
        if isinstance(node, Statement):
            held |= text.hold_functions(node, set(staged) - source.variables)
            text.statement(node)
        elif node.is_loop:
            text.loop(node)
        elif is_function(node):
            text.changes.append((node.start, node.end, ""))
    handles = "".join(f"pyport_function_{name} = @{name}; " for name in sorted(held))
    return handles + text.applied(source.text, nodes[0].start, nodes[-1].end)


def _cell(names: Sequence[str]) -> str:
    return "{" + ", ".join(f"'{name}'" for name in names) + "}"


class _Text:
    def __init__(self, probes: Probes) -> None:
        self.probes = probes
        self.changes: list[tuple[int, int, str]] = []  # start, end, and what stands there instead
        self._after: dict[Statement, str] = {}
        self._function_ends: list[tuple[int, int, str]] = []

    def add(self, position: int, code: str) -> None:
        self.changes.append((position, position, code))

    def applied(self, text: str, position: int, end: int) -> str:
        pieces = []
        for start, stop, code in sorted(self.changes + self._function_ends, key=lambda change: change[0]):
            pieces += [text[position:start], code]
            position = stop
        return "".join(pieces) + text[position:end]

    def statement(self, statement: Statement) -> None:
        code = self._after.pop(statement, "")
        if statement in self.probes.numbers and not self.probes.target:
            name = statement.tokens[0].text
            code += f" {name} = pyport_anonymous({self.probes.numbers[statement]}, {name});"
        if self.probes.dials and any(lexer.text_of(token) in self.probes.dials for token in statement.tokens):
            code += self._dialled(statement.sets)
        if code or not statement.keyword:
            self.add(statement.end, f";{code} ")

    def hold_functions(self, statement: Statement, staged: set[str]) -> set[str]:
        """An anonymous function that eval makes cannot see staged files, so it has to capture handles to them."""
        held = set()
        depth = None  # of the anonymous function that we are in
        texts = ["", *(token.text for token in statement.tokens), ""]
        for before, token, after in zip(texts, statement.tokens, texts[2:], strict=False):
            if depth is not None and (token.depth < depth or (token.depth == depth and token.kind == "separator")):
                depth = None
            is_used = before == "@" or after == "("
            if depth is None and (token.text, after) == ("@", "("):
                depth = token.depth
            elif depth is not None and token.kind == "name" and token.text in staged and is_used:
                held.add(token.text)
                self.changes.append((token.start - (before == "@"), token.start, "pyport_function_"))
        return held

    def _dialled(self, names: Sequence[str]) -> str:
        return f" pyport_dial({_cell(names)});" if names and self.probes.dials else ""

    def function(self, function: Block) -> None:
        if function not in self.probes.numbers:
            return  # a nested function shares the variables of the one around it, ours too
        signature = mfile.signature_of(function)
        code = f" {_GLOBALS}"
        if self.probes.target:
            code += self._dialled([name for name in signature.parameters if name.isidentifier()])
        else:
            number = self.probes.numbers[function]
            parameters = _cell(signature.parameters)
            code += f" if pyport_on && pyport_is_new({number}), pyport_called({number}, {parameters}, nargin); end;"
        inside = list(walk(function.body)) if self.probes.target else []
        if self.probes.target in inside and not any(map(is_function, inside)):
            code += " pyport_holds = false; unwind_protect, try,"
            end = function.closer.start if function.closer else function.end
            ending = (
                " catch pyport_error; if pyport_holds, pyport_holds = false; pyport_stop(); end;"
                " rethrow(pyport_error); end; unwind_protect_cleanup,"
                f" if pyport_holds, pyport_returning({_cell(signature.outputs)}); end; end_unwind_protect; "
            )
            self._function_ends.append((end, end, ending))
        self._after[function.head] = code

    def loop(self, loop: Block) -> None:
        if not loop.closer:
            return
        number = self.probes.numbers[loop]
        passes, last = f"pyport_passes{number}", f"pyport_last{number}"
        if loop is self.probes.target:
            before = f"[pyport_first, {last}] = pyport_target_begins(); {passes} = 0; unwind_protect, try, "
            each = f" if {passes} >= {last}, pyport_cut({number}); break; end; {passes} += 1;"
            after = (
                " catch pyport_error; if pyport_first, pyport_failed(pyport_error); end; rethrow(pyport_error); end;"
                f" unwind_protect_cleanup, if pyport_first, pyport_holds = true; pyport_target_ends({passes}); end;"
            )
        else:
            before = (
                f"if pyport_on, {passes} = 0; {last} = pyport_passes + pyport_most; pyport_loop({number}); end;"
                " unwind_protect, "
            )
            each = (
                f" if pyport_on, if pyport_passes >= {last}, pyport_cut({number}); break; end;"
                f" pyport_passes += 1; {passes} += 1; end;"
            )
            after = f" unwind_protect_cleanup, if pyport_on, pyport_loop({number}, {passes}); end;"
        self.add(loop.start, before)
        self._after[loop.head] = each
        self._after[loop.closer] = f"{after} end_unwind_protect;"
