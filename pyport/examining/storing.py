"""What was learnt of a function, as JSON and back."""

from dataclasses import replace
from typing import Any

from pyport.exercise.model import Function, Varied
from pyport.exercise.recorded import packed_value
from pyport.guest import wire
from pyport.result import Place
from pyport.values.cases import Case
from pyport.values.meaning import Meaning, Probed


def packed(function: Function) -> dict[str, Any]:
    return {
        "meaning": packed_meaning(function.meaning),
        "probed": [_packed_probed(case.probed) for case in function.cases],
        "never ran": [[place.file, place.line] for place in function.never_ran],
        "varied": [
            {
                "call": each.case.label,
                "arguments": list(map(packed_value, each.case.arguments)),
                "outputs": list(map(packed_value, each.case.expected)),
                "probed": _packed_probed(each.case.probed),
                "doubt": each.doubt,
                "keeps form": each.keeps_form,
            }
            for each in function.varied
        ],
    }


def unpacked(function: Function, stored: dict[str, Any]) -> Function:
    def varied(each: dict[str, Any]) -> Varied:
        arguments, outputs = (tuple(map(wire.unpack, each[name])) for name in ("arguments", "outputs"))
        case = Case("", each["call"], arguments=arguments, expected=outputs, probed=_probed(each["probed"]))
        return Varied(case, each["doubt"], each["keeps form"])

    forms = {name: type(value) for name, value in vars(Meaning()).items()}
    cases = zip(function.cases, stored["probed"], strict=True)
    return replace(
        function,
        cases=tuple(replace(case, probed=_probed(probed)) for case, probed in cases),
        meaning=Meaning(**{name: forms[name](value) for name, value in stored["meaning"].items()}),
        never_ran=tuple(Place(file, None, line) for file, line in stored["never ran"]),
        varied=tuple(map(varied, stored["varied"])),
    )


def packed_meaning(meaning: Meaning | None) -> dict[str, Any]:
    """Only what it says, so that a later field leaves earlier recordings as they are."""
    return {
        name: value if isinstance(value, bool) else sorted(value.items() if isinstance(value, dict) else value)
        for name, value in vars(meaning or Meaning()).items()
        if value
    }


def _packed_probed(probed: Probed) -> list[Any]:
    return [list(probed.blocks.items()), [list(map(packed_value, outputs)) for outputs in probed.rivals]]


def _probed(stored: list[Any]) -> Probed:
    blocks = {k: tuple((start, rows, columns) for start, rows, columns in listed) for k, listed in stored[0]}
    return Probed(blocks, tuple(tuple(map(wire.unpack, outputs)) for outputs in stored[1]))
