"""The calls that a port's own program makes of a function, as a script that makes them of the original."""

from typing import Any

from pyport.adapting import names
from pyport.bridge import mfile, protocol
from pyport.exercise.model import Function
from pyport.exercise.script import Script
from pyport.handin.code import Code
from pyport.running.model import Scene, Session

_MOST_PROGRAMS = 4


def as_script(code: Code, session: Session, name: str, signature: mfile.Signature) -> Script | None:
    """Each call stands on the line of the port that made it."""
    function = Function(name, signature.parameters, signature.outputs, (), ())
    lines: dict[int, str] = {}
    for program in list(code.programs)[:_MOST_PROGRAMS]:
        for scene in session.watch(program).scenes:
            is_meant = names.function_rank(function, scene.definition.name) is not None or len(code.definitions) == 1
            if scene.caller and is_meant and not scene.spoilt_arguments and (arguments := _arguments(scene, function)):
                # A flat array is taken for a column, and for a row if the original refuses that.
                column, row = (
                    f"[{', '.join(signature.outputs)}] = {name}({', '.join(_literal(a, turn) for a in arguments)});"
                    for turn in (False, True)
                )
                line = scene.caller.line or 1
                lines[line] = f"{lines.get(line, '')} try, {column} catch, try, {row} end, end,"
        if lines:
            return Script(program, "\n".join(lines.get(k, "") for k in range(1, max(lines) + 1)), name)
    return None


def _arguments(scene: Scene, function: Function) -> list[Any]:
    """In the original's order where the names show it; none unless all are numbers."""
    theirs = [parameter.name for parameter in scene.definition.parameters]
    by_name = {names.plain(name): name for name in theirs}
    if len(by_name) == len(theirs) and set(by_name) == set(map(names.plain, function.parameters)):
        theirs = [by_name[names.plain(name)] for name in function.parameters]
    seen = [scene.values.get(("argument", name)) for name in theirs]
    return [each.array for each in seen if each] if all(seen) and len(seen) <= len(function.parameters) else []


def _literal(array: Any, as_row: bool) -> str:
    return protocol.literal((array.reshape(1, -1) if as_row and array.ndim == 1 else array).astype(float))
