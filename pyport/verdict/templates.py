"""Tell a blank template from a short function, in an exercise of which nothing else is known."""

import re

import numpy as np

from pyport.adapting.trial import Trial
from pyport.handin.code import Code, Definition

# What a template does for its learner, before the part that is left to write.
_PREPARING = """array asarray astype column_stack concatenate copy empty flatten hstack insert len ndim
NotImplementedError numel ones print range ravel reshape rows columns length shape size vstack zeros zeros_like"""
_PLACEHOLDER = re.compile(r"\s*\w+\s*=\s*(0\.?0?\s*;?\s*([#%]|$)|(\w+\.)?zeros(_like)?\()")


def is_blank(block: Definition, trial: Trial | None, code: Code, idle: bool) -> bool:
    """It does no work and calls nothing that could; or its outputs are still the zeros that they were set to."""
    if idle and not block.facts.computes:
        return block.facts.called <= {*_PREPARING.split(), *_variables(block, code)}
    seen = trial.seen() if trial and not trial.failure() else []
    wrong = [k for k, ok in enumerate(trial.right()) if not ok] if trial and seen else []
    values = (outputs[k] for _, outputs in seen for k in wrong)
    if not wrong or not all(value is None or (isinstance(value, np.ndarray) and not value.any()) for value in values):
        return False
    return bool(_PLACEHOLDER.match(code.line(block.place_of_result(wrong[0]))))


def _variables(block: Definition, code: Code) -> set[str]:
    """In Octave, an index looks like a call."""
    return set(block.facts.names - block.facts.outer_names) if code.language == "octave" else set()
