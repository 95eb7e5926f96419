"""Inputs that the user did not think of: near the given ones, and further off to reach other branches."""

import random
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pyport.bridge import lexer, protocol, statements
from pyport.examining.properties import Array, is_real, is_whole
from pyport.guest.wire import Cell, Handle
from pyport.locating.varying import variations

Arguments = tuple[Any, ...]
MOST_NUMBERS = 2_000  # in a case that is varied
_MOST_CONSTANTS = 8
_DIGITS = 4


def size(value: Any) -> int:
    if isinstance(value, Handle):
        return size(value.captured)
    if isinstance(value, list | tuple | dict):
        return sum(map(size, value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else 1


def shrunk(arguments: Arguments, length: int) -> Arguments:
    """With the longest side cut to about this length, in every argument that has it. It stays the longest."""
    sides = sorted({side for each in arguments if isinstance(each, np.ndarray) for side in each.shape})
    if len(sides) < 2 or sides[-1] <= (length := max(length, sides[-2] + 1)):
        return arguments
    kept = np.arange(length) * (sides[-1] // length)  # from all over, since data is often sorted by its labels

    def cut(value: Any) -> Any:
        for axis in range(value.ndim) if isinstance(value, np.ndarray) else ():
            value = value.take(kept, axis) if value.shape[axis] == sides[-1] else value
        return value

    return tuple(map(cut, arguments))


def near(arguments: Arguments, fixed: Collection[int]) -> Iterator[Arguments]:
    """The likeliest to show a fault come first. The values of the `fixed` arguments are positions, and stay."""
    chance = random.Random(0)

    def changed(change: Callable[[Array], Array], start: Arguments = arguments, every: bool = False) -> Arguments:
        return tuple(
            change(value).astype(value.dtype) if is_plain(value) and (every or k not in fixed) else value
            for k, value in enumerate(start)
        )

    fresh = changed(lambda array: _redrawn(array, chance))
    yield fresh
    yield shrunk(fresh, 4)
    yield from (tuple(map(_rounded, each, arguments)) for each in variations(arguments))
    for end in (0, -1):  # a loop that misses its first or last element shows only when that one matters
        for pick in (np.argmax, np.argmin):
            yield changed(lambda array, end=end, pick=pick: _with_extreme(array, pick, end))  # type: ignore[misc]
    yield changed(lambda array: _lengthened(array, arguments), fresh, every=True)
    for k, value in enumerate(arguments):
        if is_plain(value) and value.size == 1 and is_whole(value) and value.dtype.kind != "b":
            yield with_argument(arguments, k, value + 1)
    yield changed(lambda array: _redrawn(array, chance))


def far(arguments: Arguments, sources: Mapping[str, str]) -> Iterator[Arguments]:
    """One argument at a time is taken past the constants in the original's conditions, and past zero."""
    numbers, words = _constants(sources)
    for k, value in enumerate(arguments):
        if isinstance(value, str):
            yield from (with_argument(arguments, k, word) for word in words)
        elif is_plain(value) and value.dtype.kind == "b":
            yield with_argument(arguments, k, ~value)
        elif is_plain(value) and value.dtype.kind == "f":
            step = 1 if is_whole(value) else 0.5
            others = [each.item() for each in arguments if is_plain(each) and each.size == 1 and each is not value]
            limits = (limit + side * step for limit in (*numbers, *others) for side in (0, 1, -1))
            for number in dict.fromkeys((0, *limits)):
                one = value.copy()
                one.flat[0 if value.squeeze().ndim > 1 else value.size // 2] = number
                yield with_argument(arguments, k, one)
            for other in (-value, value * 10, value / 10, value * 1000, value * 0, value[::-1, ::-1], value.T):
                yield with_argument(arguments, k, _rounded(other, value))


def is_plain(value: Any) -> bool:
    return is_real(value) and bool(np.isfinite(value).all())


def with_argument(arguments: Arguments, k: int, value: Any) -> Arguments:
    return (*arguments[:k], value, *arguments[k + 1 :])


def _rounded(value: Any, given: Any) -> Any:
    """To a few digits, so that the call can be read."""
    if value is given or not (is_plain(value) and value.dtype == np.float64) or is_whole(value):
        return value
    return np.array([float(f"{number:.{_DIGITS}g}") for number in value.ravel().tolist()]).reshape(value.shape)


def _redrawn(array: Array, chance: random.Random) -> Array:
    """Other values with the same signs, zeros, order and equalities. Zeros or ones alone hide too much to be kept."""
    values, places = np.unique(abs(array * 1.0), return_inverse=True)
    whole = is_whole(array)
    if array.dtype.kind == "b" or (array.size == 1 and whole):
        return array
    if (array == array.flat[0]).all() and array.size > 1:
        drawn = [chance.randint(1, 3) for _ in range(array.size)] if whole else None
        return np.reshape(drawn, array.shape) if drawn else array * 0.75
    if whole and (array.min() >= 0 and len(values) * 2 <= array.size and values[-1] <= len(values)):
        return array  # labels
    if whole:
        new = values + np.cumsum([chance.randint(1, 2) * (value > 1) for value in values])
    else:
        gaps = np.diff(values, prepend=0) * [chance.uniform(0.6, 1) for _ in values]
        new = np.where(values == 1, 1, np.cumsum(gaps))
    return np.asarray(_rounded(np.sign(array) * new[places].reshape(array.shape), None))


def _with_extreme(array: Array, pick: Callable[[Array], Any], end: int) -> Array:
    """With the row that holds the largest or the smallest element moved to one end."""
    if array.ndim != 2 or array.shape[0] == array.shape[1]:
        return array
    axis = int(len(array) == 1)
    return np.roll(array, end - np.unravel_index(pick(array), array.shape)[axis], axis)


def _lengthened(array: Array, arguments: Arguments) -> Array:
    """The longest side gets one more, so that an even length becomes odd."""
    longest = max(side for each in arguments if isinstance(each, np.ndarray) for side in each.shape)
    if longest == 1 or array.shape.count(longest) != 1:
        return array
    axis = array.shape.index(longest)
    last, before = array.take([-1], axis) * 1.0, array.take([-2], axis) * 1.0
    steps = np.diff(array * 1.0, axis=axis)
    is_ordered = array.squeeze().ndim == 1 and ((steps > 0).all() or (steps < 0).all())
    more = 2 * last - before if is_ordered else last if is_whole(array) else (last + 2 * before) / 3
    return np.concatenate([array, _rounded(more, None)], axis)


def _constants(sources: Mapping[str, str]) -> tuple[list[float], list[str]]:
    """The numbers and the texts in conditions."""
    numbers, words = [], []
    for statement in (each for source in sources.values() for each in statements.statements(source)):
        if statement.keyword in ("if", "elseif", "case", "while"):
            for before, token in zip(statement.tokens, statement.tokens[1:], strict=False):
                if token.kind == "string":
                    words.append(lexer.text_of(token))
                elif token.kind == "number" and token.text[-1] not in "ijIJ" and not token.text[1:2].isalpha():
                    numbers.append(float(token.text.lower().replace("d", "e")) * (-1 if before.text == "-" else 1))
    return list(dict.fromkeys(numbers))[:_MOST_CONSTANTS], list(dict.fromkeys(words))[:_MOST_CONSTANTS]


def written(value: Any) -> str:
    """As it would be typed into Octave."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, Handle):
        return protocol.handle_literal(value, written)
    if isinstance(value, dict):
        return "struct(" + ", ".join(f"'{name}', {_field(item)}" for name, item in value.items()) + ")"
    if isinstance(value, Cell):
        rows = value if min(value.shape) > 1 else [value] if value.shape[0] == 1 else [[item] for item in value]
        cell = "{" + "; ".join(", ".join(map(written, row)) for row in rows) + "}"
        return {"struct": f"cell2mat({cell})", "char": f"char({cell})"}.get(value.kind, cell)
    if value.ndim > 2 or not value.size:
        return f"reshape({written(value.reshape(1, -1, order='F')) if value.size else '[]'}, {list(value.shape)})"
    text = "; ".join(" ".join(map(_number, row)) for row in value.tolist())
    text = text if value.size == 1 else f"[{text}]"
    kind = {"float64": "", "complex128": "", "float32": "single", "complex64": "single", "bool": "logical"}
    return f"{name}({text})" if (name := kind.get(value.dtype.name, value.dtype.name)) else text


def _field(value: Any) -> str:
    return f"{{{written(value)}}}" if isinstance(value, Cell) and value.kind == "cell" else written(value)


def _number(number: complex) -> str:
    text = repr(number + 0).removesuffix(".0").strip("()")
    return text.replace("j", "i").replace("inf", "Inf").replace("nan", "NaN")


def has_form_of(varied: Sequence[Any], given: Sequence[Any]) -> bool:
    """Whether its sizes, its texts and its whole numbers are those given."""

    def form(value: Any) -> object:
        if not isinstance(value, np.ndarray):
            return value if isinstance(value, str) else None
        return value.item() if value.size == 1 and is_real(value) and is_whole(value) else value.shape

    return list(map(form, varied)) == list(map(form, given))


def written_all(arguments: Sequence[Any]) -> str:
    return ", ".join(map(written, arguments))
