"""Tell a blank template from a short function, in an exercise of which nothing else is known."""

import re

import numpy as np

from pyport.adapting.evidence import Evidence
from pyport.adapting.trial import Trial
from pyport.handin.code import Code, Definition
from pyport.values.cases import Case

# What a template does for its learner, before the part that is left to write.
_PREPARING = """array asarray astype column_stack concatenate copy empty flatten hstack insert len ndim
NotImplementedError numel ones print range ravel reshape rows columns length shape size vstack zeros zeros_like"""
_PLACEHOLDER = re.compile(r"\s*\w+\s*=\s*((0\.?0?|\[\])\s*;?\s*([#%]|$)|(\w+\.)?zeros(_like)?\()")
# The place for the learner's work, with nothing but comments up to the rule that closes it.
_GAP = re.compile(r"(?im)^\s*[#%].*\bcode here\b.*\n(?:[ \t]*(?:[#%].*)?\n)*?[ \t]*[#%][#% ]*(?:={5,}\s*$|end code)")


def blanks(evidence: Evidence, code: Code, idle: bool) -> list[Definition]:
    """The function itself if it is blank, or else the blank helpers that keep it from being right."""
    block, trial = evidence.block, evidence.trial
    if not isinstance(block, Definition) or (trial and all(trial.right())):
        return []
    if _is_blank(block, trial, code, idle):
        return [block]
    helpers = (each for each in evidence.helpers if isinstance(each, Definition) and _has_a_gap(each, code))
    return [each for each in helpers if _gives_its_placeholder(each, 0, code) or not each.facts.computes]


def _is_blank(block: Definition, trial: Trial | None, code: Code, idle: bool) -> bool:
    """It does no work and calls nothing that could; or its outputs are still what they were set to."""
    if idle and not block.facts.computes and block.facts.called <= {*_PREPARING.split(), *_variables(block, code)}:
        return True
    if trial is None or trial.failure():
        return idle and _has_a_gap(block, code)
    wrong = [k for k, ok in enumerate(trial.right()) if not ok]
    given = [(case, outputs[k]) for case, outputs in trial.seen() for k in wrong]
    if not (given and all(_is_uniform(value) or _is_an_argument(value, case) for case, value in given)):
        return False
    return _gives_its_placeholder(block, wrong[0], code) or (_has_a_gap(block, code) and not any(trial.right()))


def _is_uniform(value: object) -> bool:
    """Zeros may have been moved by one, to count from there."""
    if not isinstance(value, np.ndarray):
        return value is None
    return not value.any() or (value.size > 1 and value.min() == value.max() and value.min() in (1, 2))


def _is_an_argument(value: object, case: Case) -> bool:
    return isinstance(value, np.ndarray) and any(np.array_equal(value, each) for each in case.arguments)


def _has_a_gap(block: Definition, code: Code) -> bool:
    return bool(_GAP.search("\n".join(code.excerpt(block).lines)))


def _gives_its_placeholder(block: Definition, output: int, code: Code) -> bool:
    return bool(_PLACEHOLDER.match(code.line(block.place_of_result(output))))


def _variables(block: Definition, code: Code) -> set[str]:
    """In Octave, an index looks like a call."""
    return set(block.facts.names - block.facts.outer_names) if code.language == "octave" else set()
