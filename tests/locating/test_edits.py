"""Each kind of edit undoes its slip, and leaves the rest of the text as its author wrote it."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from pyport.locating.edits.kinds import KINDS
from pyport.locating.edits.proposing import Clues, Draft, propose
from pyport.locating.syntax import octave, python
from pyport.locating.syntax.passage import Passage
from pyport.report import guide
from pyport.report.explaining import explanation
from pyport.result import Change, Place

ORIGINAL = """function s = f(x, n)
  s = 0;
  for i = 1:n
    s = s + sqrt(x(i)) / 7;
  end
  s = s * n;
  t = x(2:end)';
end"""
# The kind, the body of f(x, n), and what it must be able to become. A | ends a line.
IN_PYTHON = """
caret: return 2*x^2  # square -> return 2*x**2  # square
range-end: return x[1:n - 1] -> return x[1:n]
range-end: return x[1:n], range(1, n) -> return x[0:n], range(0, n)
range-end: return x[:-2] -> return x[1:-1]
range-step: return np.arange(0, x + n, n) -> return 0 + n * np.arange(np.floor((x - 0) / n + 1e-10) + 1)
index-base: return x[n] * x[n] -> return x[n - 1] * x[n - 1]
index-base: for i in range(n):|  x *= 2 ** i -> for i in range(n):|  x *= 2 ** (i + 1)
first-element: return x @ x -> return x[1:] @ x[1:]
first-element: x *= 2 -> x[1:-1] *= 2
indexing: x[1:] *= 2 -> x[:, 1:] *= 2
indexing: for i in n:|  x[:] = i -> for i in n:|  x[i] = i
indexing: return x[1] -> return x[:, 1]
size: return len(x) -> return np.size(x)
octave-name: return x(n) -> return x[n - 1]
reversed: return x @ (x + x) -> return x @ (x + x)[::-1]
shared-array: x[0], x[n] = x[n], x[0] -> x[0], x[n] = x[n].copy(), x[0].copy()
repeated-index: x[n] += 1 -> np.add.at(x, n, 1)
result-lost: np.append(x, 1) -> x = np.append(x, 1)
product: return (x + x) * x -> return (x + x) @ x
transposed: return x.T @ x -> return x @ x
conjugate: return x.T -> return x.conj().T
complex-lost: return np.zeros(n) -> return np.zeros(n, dtype=complex)
wrong-axis: return x.sum() -> return x.sum(axis=0)
broadcast: return x - x.mean(axis=1) -> return x - x.mean(axis=1, keepdims=True)
not-summed: return x ** 2 -> return np.sum(x ** 2)
memory-order: return x.reshape(2, 3) -> return x.reshape(2, 3, order="F")
population-std: return np.std( x ) -> return np.std( x, ddof=1 )
truncated: return np.array([0, 0]) -> return np.array([0, 0], dtype=float)
single-precision: return x.astype('float32') -> return x.astype('float64')
floor-division: return n//2 -> return n/2
round-half: return round(x / 2) -> return np.trunc(x / 2 + np.copysign(0.5, x / 2))
rounding: return np.ceil(x) -> return np.floor(x)
mod-rem: return 1 + x % n -> return 1 + np.fmod(x, n)
precedence: return 1 / 2 * n * x -> return 1 / (2 * n) * x
precedence: return np.sqrt(x) / n -> return np.sqrt(x / n)
precedence: return x.sum() ** 2 -> return (x ** 2).sum()
precedence: return x.mean(axis=1).min() -> return x.min(axis=1).mean()
precedence: return np.mean(x / n) -> return np.mean(x) / np.mean(n)
precedence: return abs(x) - abs(n) -> return abs(x - n)
comparison: return 0 < x < n -> return 0 < x <= n
logic: return x or n -> return x and n
sign: return np.exp(x) -> return np.exp(-x)
operand-order: return x - (n + 1) -> return n + 1 - x
operator: return x * n -> return x / n
extra-term: return 3 * x / n -> return x / n
constant: return x / 8 -> return x / 7
missing-term: return x + 1 -> return (x + 1) / 7
missing-term: for i in range(n):|  s = x -> for i in range(n):|  s = x ** i
missing-call: return x + n -> return 1 / (x + n)
missing-call: return x / 7 -> return np.sqrt(x) / 7
extra-call: return 2 * abs(x + 1) -> return 2 * (x + 1)
wrong-variable: y = x|return x -> y = x|return y
wrong-variable: y = x|return np.sort(x) -> y = x|return y
overwritten: for i in n:|  x[i] = x[i - 1] -> x_old = np.copy(x)|for i in n:|  x[i] = x_old[i - 1]
stale-value: e = x|for i in n:|  x = x - e -> for i in n:|  e = x|  x = x - e
statement-order: x += n|n += 1 -> n += 1|x += n
statement-order: s = 2 * n|x.append(s)|n += 1 -> n += 1|s = 2 * n|x.append(s)
not-reset: s = 0|for i in n:|  s += i -> for i in n:|  s = 0|  s += i
indentation: for i in n:|  x += i|  return x -> for i in n:|  x += i|return x
reset-in-loop: for i in n:|  s = 0|  s += i -> s = 0|for i in n:|  s += i
not-accumulated: for i in n:|  x = i -> for i in n:|  x = x + i
not-accumulated: for i in n:|  x[0] = i -> for i in n:|  x[0] += i
not-stored: for i in n:|  x = i -> for i in n:|  x[i] = i
not-stored: for i in n:|  x = [i] -> for i in n:|  x.append(i)
control-flow: for i in n:|  continue -> for i in n:|  break
extra-statement: x += 1|return x -> return x
missing-statement: s = x|return s -> s = x|s = s * n|return s
wrong-function: return np.log10(x) -> return np.log(x)
linear-solve: return np.linalg.inv(x) -> return np.linalg.pinv(x)
library-convention: return np.pad(x, 1) -> return np.pad(x, 1, mode="edge")
formula: s = 0|for i in range(n):|  s = x[0] -> s = 0|for i in range(n):|  s = s + np.sqrt(x[i]) / 7
"""
IN_OCTAVE = """
product: s = x * x; % both -> s = x .* x; % both
transposed: s = (x + n) * x; -> s = (x + n)' * x;
precedence: s = 1 / 2 * n; -> s = 1 / (2 * n);
range-end: for (i = 1:n - 1), s = i; end -> for (i = 1:n), s = i; end
index-base: s = [x(1) -x(1)]; -> s = [x(1) -x(2)];
not-accumulated: for i = 1:n|  s = x(i)|end -> for i = 1:n|  s += x(i)|end
not-reset: s = 0;|while n|  s += 1;|end -> while n|  s = 0;|  s += 1;|end
indentation: if n|  s = 1;|  x = 2;|end -> if n|  s = 1;|end|x = 2;
formula: for k = 1:n|  s = s - x;|end -> for k = 1:n|  s = s + sqrt(x(k)) / 7;|end
"""


def function(language, body):
    lines = "".join(f"\n  {line}" for line in body.split("|"))
    return f"def f(x, n):{lines}" if language == "python" else f"function s = f(x, n){lines}\nend"


def drafts(language, text, *codes):
    written = Draft((Passage(language, Place("f", None, 10), text),))
    return [written.with_edit(edit) for edit in propose(written, Clues([ORIGINAL], codes=codes))]


EXAMPLES = [
    (language, *line.partition(": ")[::2])
    for language, table in (("python", IN_PYTHON), ("octave", IN_OCTAVE))
    for line in table.strip().split("\n")
]


@pytest.mark.parametrize(("language", "code", "change"), EXAMPLES)
def test_a_kind_undoes_its_slip(language, code, change):
    before, after = (function(language, body) for body in change.split(" -> "))
    assert after in [draft.passages[0].text for draft in drafts(language, before, code)]


def test_every_kind_has_an_example():
    assert {code for _, code, _ in EXAMPLES} == {kind.code for kind in KINDS}


def test_shapes_from_the_trace_rule_edits_out_and_in():
    def edited(shape, *codes):
        written = Draft((Passage("python", Place("f", None, 1), "def f(x):\n  y = x\n  return y.sum()"),))
        clues = Clues([ORIGINAL], codes=codes, shapes={"x": shape, "y": shape})
        return "".join(written.with_edit(edit).texts[0] for edit in propose(written, clues))

    assert "y = x.T" in edited((3, 3), "transposed")
    assert "y = x.T" not in edited((3,), "transposed")
    assert "axis" not in edited((3,), "wrong-axis")
    assert "np.fill_diagonal(y, 0)" in edited((3, 3), "missing-statement")
    assert "fill_diagonal" not in edited((3, 2), "missing-statement")


def test_an_edit_knows_its_lines_in_the_authors_file():
    (draft,) = drafts("python", "  def f(größe):\n    s = 'é'\n    return größe ^ 2", "caret")
    assert draft.edits[0].places == (Place("f", None, 12),)
    assert draft.passages[0].changes() == [
        Change(Place("f", None, 12), ("    return größe ^ 2",), ("    return größe ** 2",))
    ]


def test_an_explanation_quotes_the_code_and_speaks_of_python_only_to_python():
    (kind,) = (kind for kind in KINDS if kind.code == "product")
    assert kind.explain("X * t", "octave") == "`X * t` is the wrong sort of product."
    assert "NumPy" in kind.explain("X * t", "python")


WORDS = "x 1 ( ) [ ] , ; = + : ' @ . ~ end if for while function else f \n"
OPERATIONS = ("({} + {})", "{} * {}", "{} - {}", "{} / {}", "f({}, {})", "(-{} < {})")
EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "n", "2"]),
    lambda inner: st.builds(str.format, st.sampled_from(OPERATIONS), inner, inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(EXPRESSIONS)
def test_both_languages_give_one_tree_and_each_node_its_own_text(expression):
    ours, theirs = python.parse(expression).walk(), octave.parse(expression).walk()
    assert [(node.form, node.text) for node in ours[2:]] == [(node.form, node.text) for node in theirs[2:]]
    for node in ours[2:]:
        assert type(ast.parse(node.text).body[0].value).__name__ in (
            "Name",
            "Constant",
            "BinOp",
            "Call",
            "UnaryOp",
            "Compare",
        )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=14))
def test_broken_octave_raises_nothing(words):
    text = " ".join(words)
    assert all(draft.passages[0].text != text for draft in drafts("octave", text))


def test_the_manual_lists_every_kind_and_the_guide_has_its_section():
    manual = (ROOT / "docs/locating.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([\w-]+)` \| (.*) \| \[.*#(.*)\) \|$", manual, re.MULTILINE) == [
        (kind.code, kind.fault, kind.guide) for kind in KINDS
    ]
    assert {kind.guide for kind in KINDS} <= set(guide.sections())
    assert "exclusive or" in explanation("caret")
