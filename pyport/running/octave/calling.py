"""The Octave code that makes one call of a scene."""

from collections.abc import Callable, Collection
from itertools import takewhile

import numpy as np

from pyport.bridge import mfile, protocol
from pyport.bridge.statements import Block, Node
from pyport.handin.octave_source import simple_statements
from pyport.running.model import Call, Scene, Setting

_MOST_VARARGOUT = 3


def output_count(definition: Node, scripts: Collection[str]) -> int:
    if not isinstance(definition, Block):
        return 1
    signature = mfile.signature_of(definition)
    outputs = signature.outputs
    # Asking for an output that is not set is an error, after which the call has to be made again.
    words = {token.text for statement in simple_statements(definition)[1:] for token in statement.tokens}
    if words.isdisjoint({"eval", "load", "run", "source", *scripts}):
        outputs = tuple(takewhile({*words, *signature.parameters}.__contains__, outputs))
    return len(outputs) + (_MOST_VARARGOUT - 1) * ("varargout" in outputs)


def literal(value: object) -> str:
    """Python's own numbers are doubles, as those that are typed into Octave are."""
    return protocol.literal(np.float64(value) if type(value) is int else value)


def call_code(call: Call, key: str, outputs: int, handle: Callable[[Scene], str]) -> str:
    """`key` names the author's call, whose values are changed by the settings."""
    code = [f"pyport_own = pyport_scene({protocol.quote(key)}); pyport_given = pyport_own;"]
    changed_globals = set()
    for setting in call.settings:
        path = _path(call.scene, setting)
        if setting.spot[0] == "global":
            changed_globals.add(str(setting.spot[1]))
        if isinstance(setting.value, Scene):
            code.append(f"pyport_given{path} = {handle(setting.value)};")
        elif setting.value is not None:
            code.append(f"pyport_given{path} = {literal(setting.value)};")
    names = protocol.literal(tuple(sorted(changed_globals)))
    code.append(f"pyport_call({handle(call.scene)}, {outputs}, pyport_own, pyport_given, {names});")
    return " ".join(code)


def _path(scene: Scene, setting: Setting) -> str:
    kind, *steps = setting.spot
    if kind == "argument":
        steps[0] = [parameter.name for parameter in scene.definition.parameters].index(str(steps[0]))
    indices = (f"{{{step + 1}}}" if isinstance(step, int) else f".({protocol.quote(step)})" for step in steps)
    return (".inputs" if kind == "argument" else ".globals") + "".join(indices)
