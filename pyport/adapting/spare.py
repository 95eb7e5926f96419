"""A port may take as a parameter what the original has for itself: a constant, or another function."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations

import numpy as np

from pyport.adapting import names
from pyport.adapting.adapter import CallAdapter
from pyport.adapting.search import Subject
from pyport.adapting.signatures import NO_EFFECT
from pyport.bridge import mfile
from pyport.guest.wire import Handle
from pyport.running.model import Callback, Scene, Setting

_MOST_CONSTANTS, _LONGEST_STAND_IN = 6, 100_000


def filled(subject: Subject, way: CallAdapter) -> Iterator[CallAdapter]:
    """With the values of the author's own call, or else with the original's."""
    spare = [each for each in way.fixed if each.value is NO_EFFECT]
    others = tuple(each for each in way.fixed if each.value is not NO_EFFECT)
    helpers = tuple(_with_helper(subject, each) for each in way.fixed)
    if any(new is not old for new, old in zip(helpers, way.fixed, strict=True)):
        yield replace(way, fixed=helpers)
    if not (spare and subject.function.meaning):
        return
    for scene in [scene for scene in subject.scenes if scene.caller][:1]:
        yield replace(way, scene=scene, fixed=others)
    constants = sorted(subject.function.meaning.constants)
    values = [np.array(number) for number in constants]
    if "len" in subject.definition.facts.called:  # it may want a vocabulary only to count its words
        values += [np.zeros(int(number)) for number in constants if 1 < number <= _LONGEST_STAND_IN]
    for chosen in islice(permutations(values, len(spare)), _MOST_CONSTANTS):
        given = (Setting(each.spot, value, "whole") for each, value in zip(spare, chosen, strict=True))
        yield replace(way, fixed=(*others, *given))


def _with_helper(subject: Subject, setting: Setting) -> Setting:
    """A parameter with the name of a function that the original calls gets Octave's, if the port has none."""
    sources = mfile.needed(subject.bench.exercise.sources, [subject.function.name])
    wanted = names.plain(str(setting.spot[1]))
    is_its_own = any(names.plain(each.definition.name) == wanted for each in subject.others)
    for name, source in sources.items() if isinstance(setting.value, Scene) and not is_its_own else ():
        if names.plain(name) == wanted and name != subject.function.name and (signature := mfile.signature(source)):
            return replace(setting, value=Callback(Handle(name, {}), len(signature.outputs), sources))
    return setting
