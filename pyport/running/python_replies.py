"""Read the guest's replies. One that is malformed raises one of the errors that ending.untrusted expects."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from pyport.exercise.script import Numbers
from pyport.guest import wire
from pyport.handin.code import Block, Definition, Facts, Parameter
from pyport.handin.python import PythonCode
from pyport.result import Place
from pyport.running.model import (
    Cause,
    Dialect,
    Failure,
    Holder,
    LoopOutcome,
    LoopSighting,
    Outcome,
    Scene,
    Seen,
    Spot,
    Told,
    Watched,
)


class Reader:
    def __init__(self, code: PythonCode) -> None:
        self.code = code
        self.units = list(dict.fromkeys(unit for module in code.modules.values() for unit, _ in module.texts))
        self._definitions = {definition.place: definition for definition in code.definitions}
        self._loops = {loop.place: loop for loop in code.loops}

    def key(self, block: Block) -> list[int]:
        return self.key_of(block.place)

    def key_of(self, place: Place) -> list[int]:
        return [self.units.index(Place(place.file, place.cell)), place.line or 0]

    def watched(self, program: str, reply: dict[str, Any]) -> Watched:
        def block(kind: str, *key: int) -> Block:
            return self._definitions[self.place(key)] if kind == "call" else self._loops[self.place(key)]

        reply["dialects"] += ["older-python"] * self.code.is_python2(program)
        return Watched(
            program,
            [self._scene(program, number, scene) for number, scene in enumerate(reply["scenes"])],
            [
                LoopSighting(self._loops[self.place(key)], int(passes), tuple(block(*b) for b in inside), int(length))
                for key, passes, length, inside in reply["loops"]
            ],
            [failure for each in reply["failures"] if (failure := self._failure(each))],
            self._dialects(reply),
        )

    def told(self, reply: dict[str, Any]) -> list[Told]:
        return [
            Told(self.place(where[:2]), int(where[2]), [*map(_numbers, values)], str(printed), self._failure(failure))
            for where, values, printed, failure in reply["moments"]
        ]

    def outcome(self, reply: dict[str, Any]) -> Outcome:
        stand_in, dialects = self._failure(reply["stand-in"]), self._dialects(reply)
        if "failure" in reply:
            return Outcome(failure=self._failure(reply["failure"]), stand_in=stand_in, dialects=dialects)
        left = {_spot(spot): wire.unpack(value) for spot, value in reply["left"]}
        earlier = {_spot(spot): int(length) for spot, length in reply["earlier"]}
        return Outcome(wire.unpack(reply["value"]), left, None, stand_in, earlier, dialects)

    def loop_outcome(self, reply: dict[str, Any]) -> LoopOutcome:
        return LoopOutcome(
            _values(reply.get("before", ())),
            _values(reply.get("after", ())),
            int(reply.get("passes", 0)),
            bool(reply.get("cut")),
            wire.unpack(reply.get("returned")),
            self._failure(reply.get("failure")),
            self._failure(reply.get("spoilt")),
        )

    def _scene(self, program: str, number: int, scene: dict[str, Any]) -> Scene:
        place, names = self.place(scene["key"]), tuple(dict.fromkeys(str(name)[:200] for name in scene["names"][:20]))
        if place not in self._definitions:  # made by an assignment, such as `sigmoid = scipy.special.expit`
            parameters = tuple(Parameter(str(name)[:200], bool(optional)) for name, optional in scene["parameters"])
            self._definitions[place] = Definition(place, place.line or 0, Facts, names[0], parameters)
        spoilt = {str(name): self._failure(failure) for name, failure in scene["spoilt_globals"].items()}
        return Scene(
            program,
            number,
            self._definitions[place],
            names,
            _values(scene["values"]),
            self.place(scene["caller"][0]) if scene["caller"] else None,
            self._failure(scene["spoilt"]),
            {name: failure for name, failure in spoilt.items() if failure},
        )

    def place(self, key: Any) -> Place:
        unit, line = map(int, key)
        return replace(self.units[unit], line=line % 10**9)

    def _failure(self, failure: dict[str, Any] | None) -> Failure | None:
        if failure is None:
            return None
        frames = tuple(map(self.place, failure["frames"][-6:]))
        return Failure(
            _one_of(Cause, failure["cause"]), str(failure["text"])[:1100], frames, str(failure["name"])[:200]
        )

    @staticmethod
    def _dialects(reply: dict[str, Any]) -> frozenset[Dialect]:
        return frozenset(_one_of(Dialect, dialect) for dialect in reply["dialects"])


def _one_of(choices: Any, word: Any) -> Any:
    return get_args(choices)[get_args(choices).index(word)]


def _spot(steps: Any) -> Spot:
    kind, name, *rest = steps[:5]
    return (str(kind), str(name)[:200], *(step if isinstance(step, int) else str(step)[:200] for step in rest))


def _numbers(told: Any) -> tuple[str, Numbers]:
    name, shape, packed = told
    array = wire.unpack(packed)
    if not isinstance(array, np.ndarray):
        raise TypeError("not numbers")
    return str(name)[:200], Numbers(tuple(map(int, shape)), array)


def _values(listed: Any) -> dict[Spot, Seen]:
    found = {}
    for spot, packed, holder in listed:
        array = wire.unpack(packed)
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "iuf":
            raise TypeError("not real numbers")
        found[_spot(spot)] = Seen(array, _one_of(Holder, holder))
    return found
