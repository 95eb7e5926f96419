"""Whose fault a failure is: the hand-in's, or this machine's."""

import re

from pyport.handin.definition import Contents, Definition
from pyport.result import Finding, Place
from pyport.sandbox.calls import Failure, Outcome
from pyport.sandbox.limits import Limits

SHAPE_ERRORS = {"ValueError", "IndexError", "TypeError", "AttributeError", "KeyError", "AssertionError"}
_ELSEWHERE = "To run it in the course's own environment, pass --python PATH."
_OLD_SCALAR = re.compile(r"only 0-dimensional arrays can be converted|setting an array element with a sequence\.$")
_OLD_NAME = re.compile(r"name '(xrange|mat)' is not|'numpy' has no attribute '(float|int)'|`np\.mat` was removed")
_OLD_PYTHON = re.compile(
    r"name '(xrange|unicode|long|basestring|reduce|execfile|cmp)' is not defined"
    r"|attribute '(clock|has_key|iteritems|itervalues|iterkeys|izip|maxint)'"
)
_OLD_LIBRARY = re.compile(
    r"module 'numpy' has no attribute '(float|int|bool|object|complex|str|mat|asscalar|product|NAN|NINF|PINF"
    r"|alltrue|sometrue|round_|cumproduct|row_stack|trapz|in1d|math|alen|rank)'"
    r"|was removed in the NumPy|was removed from"
    r"|[mM]odule 'scipy' has no attribute|cannot import name|inhomogeneous shape"
    r"|'(DataFrame|Series)' object has no attribute '(as_matrix|ix|append|reshape|get_values|ravel)'"
    r"|real number, not 'Series'|negative integer to header|Unable to avoid copy|attribute 'itemset'"
    r"|name '(mat|asscalar|asfarray|float_|NaN|Inf|product|row_stack)' is not defined"
)


def can_be_imitated(failure: Failure) -> bool:
    """Whether guest/loading.py can run the code as the older version did that this error may call for."""
    return bool(_OLD_SCALAR.search(failure.message) or _OLD_NAME.search(failure.message))


def is_wrong_container(failure: Failure) -> bool:
    """Whether this is what a function says when it wants a table with the author's own column names."""
    return ("KeyError" in failure.types and "'" in failure.message) or "object has no attribute" in failure.message


def place_of(failure: Failure, definition: Definition) -> Place:
    return failure.frames[-1] if failure.frames else definition.place


def old_numpy(failure: Failure, definition: Definition, contents: Contents) -> Finding:
    if finding := _of_surroundings(failure, definition, contents):
        return finding
    message = (
        f"{definition.name} uses a 1-element array as a number, which needs a NumPy older than 2.4 "
        f"({failure}). {_ELSEWHERE}"
    )
    return Finding("older-numpy", message, place_of(failure, definition), guide="flat-and-column-vectors")


def obstacle(outcome: Outcome, definition: Definition, contents: Contents) -> Finding | None:
    """Why a call could not be made here, if that is not the function's fault."""
    failure = outcome.failure
    if failure is None:
        return None
    if failure in outcome.load_failures:
        return _of_top_level(failure, definition)
    if not definition.is_python:
        absent = sorted(set(definition.needs) & set(contents.left_beside))
        if absent and "Octave:undefined-function" in failure.types:
            return _missing_file(f"{absent[0]}.m", place_of(failure, definition))
        if re.search(r"(?m)^[ \t]*pkg\b", contents.text):
            message = f"It loads an Octave package, which it cannot have here ({failure.message})."
            return Finding("missing-package", message, place_of(failure, definition))
        if "SyntaxError" in failure.types:
            return Finding("syntax-error", f"Octave cannot read it: {failure.message}", place_of(failure, definition))
        return None
    if "NameError" in failure.types:
        name = failure.message.split("'")[1] if "'" in failure.message else ""
        causes = [load for load in outcome.load_failures if name in load.binds or "*" in load.binds]
        if causes:
            # A NameError at the top level is itself the result of an earlier failure.
            root = causes[0] if "NameError" not in causes[0].types else outcome.load_failures[0]
            return _of_surroundings(root, definition, contents) or _of_top_level(root, definition)
    if "ImportError" in failure.types and (
        others := [f for f in outcome.load_failures if "ImportError" not in f.types]
    ):
        return _of_surroundings(others[0], definition, contents) or _of_top_level(others[0], definition)
    return _of_surroundings(failure, definition, contents)


def doubt(outcome: Outcome, definition: Definition) -> Finding | None:
    """Why wrong numbers may come from the state that we gave a function, and not from the function."""
    if broken := [load for load in outcome.load_failures if "ImportError" not in load.types]:
        return _of_top_level(broken[0], definition)
    variables = ", ".join(sorted(definition.variables))
    if outcome.guessed_data:
        message = f"{definition.name} depends on {outcome.guessed_data}, which was not handed in."
        return Finding("missing-file", message, definition.place)
    if variables and (definition.is_for_other_data or not definition.is_python):
        message = f"{definition.name} reads {variables} from a part of its script that does not fit these cases."
        return Finding("uses-global", message, definition.place)
    return None


def _missing_file(name: str, place: Place) -> Finding:
    return Finding("missing-file", f"It needs {name}. To include that file, check the folder that holds both.", place)


def _of_top_level(failure: Failure, definition: Definition) -> Finding:
    place, error = place_of(failure, definition), str(failure)
    if "SyntaxError" in failure.types:
        message = f"Python cannot read {definition.name}, or a part that it needs ({error})."
        if not definition.is_garbled:
            message += " If it is written for another version, such as Python 2, pass --python PATH."
        return Finding("syntax-error", message, place)
    return Finding("top-level-failed", f"A top-level statement that {definition.name} needs failed ({error}).", place)


def _of_surroundings(failure: Failure, definition: Definition, contents: Contents) -> Finding | None:
    place, error = place_of(failure, definition), str(failure)
    if "ImportError" in failure.types and re.search(r"\bpyport\b", failure.message):
        return imports_reference(place)
    py2_error = (
        definition.is_python2
        and {"TypeError", "IndexError"} & set(failure.types)
        and re.search(r"'float'|only integers|'(map|zip|range|filter|dict_\w+)'", failure.message)
    )
    if _OLD_PYTHON.search(failure.message) or py2_error:
        return older_python(error, place)
    if _OLD_LIBRARY.search(failure.message):
        first_line = error.split("\n")[0]
        return Finding("older-numpy", f"It needs an older NumPy, SciPy or pandas ({first_line}). {_ELSEWHERE}", place)
    if "ImportError" in failure.types:
        module = failure.message.rpartition(" ")[2].strip("'.")
        if module in contents.left_beside:
            return _missing_file(f"{module}.py", place)
        message = f"It needs a module that is neither installed nor handed in ({error}). {_ELSEWHERE}"
        return Finding("missing-package", message, place)
    if {"OSError", "IOError"} & set(failure.types):
        message = f"It needs a file or a service that it cannot have while it is checked ({error})."
        return Finding("blocked", message, place)
    return None


def older_python(cause: str, place: Place) -> Finding:
    return Finding("older-python", f"It needs an older Python ({cause}). {_ELSEWHERE}", place)


def imports_reference(place: Place) -> Finding:
    return Finding("imports-reference", "It imports pyport's own port, so it has no work of its own to check.", place)


def fault(failure: Failure, label: str, definition: Definition, contents: Contents, limits: Limits) -> Finding:
    """A failure that is the function's own."""
    name, place = definition.name, place_of(failure, definition)
    if "Timeout" in failure.types:
        message = f"{name} did not return in time on {label}. Look for a loop whose condition never changes."
        return Finding("timeout", message, place)
    if "MemoryError" in failure.types:
        message = (
            f"{name} needed more than {limits.megabytes} MB on {label}. "
            "Look for a list or an array that grows without end."
        )
        return Finding("memory", message, place)
    if "Ended" in failure.types:
        return Finding("raised", f"{name} never returned on {label}: {failure.message}.", place)
    trace = "".join(f"\n  {frame}: {contents.line(frame).strip()[:200]}" for frame in failure.frames)
    return Finding("raised", f"{name} failed on {label}.{trace}\n  {failure}", place)
