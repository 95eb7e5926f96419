"""What the original's text says, set against the translation's. It tells which edits are likely."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from pyport.locating.syntax import octave
from pyport.locating.syntax.passage import Passage
from pyport.locating.syntax.tree import Node

# Octave's functions that NumPy has too.
_SAME_NAME = """abs all angle any ceil conj cos cosh cumprod cumsum diag diff dot exp eye fix fliplr flipud floor hypot
imag isinf isnan kron linspace log log10 log1p log2 max mean median min mod polyfit polyval prod real sign sin sinh
sort sqrt sum tan tanh trace tril triu unique"""
_LIBRARIES = {
    "np.": _SAME_NAME + " round flip",
    "np.linalg.": "det inv norm pinv",
    "np.fft.": "fft fftshift ifft ifftshift",
}
_OTHER_NAMES = """acos:np.arccos asin:np.arcsin atan:np.arctan atan2:np.arctan2 circshift:np.roll conv:np.convolve
double:np.float64 numel:np.size rem:np.fmod rows:len length:len"""
# Each of Octave's words, with the other ways to write it in either language.
_SYNONYMS = """abs:absolute:fabs conj:conjugate sort:sorted:argsort fix:trunc max:maximum:argmax:amax mean:average
min:minimum:argmin:amin mod:remainder:% round:around:rint sigmoid:expit *:@:dot:.*:*= /:./:/= ^:**:.^ !=:~= ':T
&:and:&& |:or:|| !:not:~ +:+= -:-= Inf:inf zeros:zeros_like ones:ones_like"""

IN_NUMPY = {name: library + name for library, names in _LIBRARIES.items() for name in names.split()}
IN_NUMPY |= dict(pair.split(":") for pair in _OTHER_NAMES.split())
_IN_OCTAVE = {call.rpartition(".")[2]: name for name, call in IN_NUMPY.items()}
_IN_OCTAVE |= {other: group.split(":")[0] for group in _SYNONYMS.split() for other in group.split(":")}


def in_octave(name: str) -> str:
    """What Octave calls a function or an operator."""
    return _IN_OCTAVE.get(name, name)


def words(nodes: Iterable[Node]) -> Counter[str | float]:
    """How often each function, operator, name and number is used, all in Octave's terms."""
    return Counter(
        size if node.form == "number" and (size := node.number) is not None else in_octave(node.label)
        for node in nodes
        if node.label
    )


@lru_cache(maxsize=32)
def _nodes(source: str) -> list[Node]:
    return block.walk() if (block := octave.parse(source)) else []


class Original:
    def __init__(self, sources: Iterable[str], translation: Sequence[Passage]) -> None:
        self.nodes = [node for source in sources for node in _nodes(source)]
        self.words = words(self.nodes)
        self.translated_words = words(node for passage in translation for node in passage.nodes)

    @cached_property
    def numbers(self) -> dict[float, str]:
        """Each with its text."""
        return {size: node.text for node in self.nodes if node.form == "number" and (size := node.number) is not None}

    @cached_property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(node.called for node in self.nodes if node.called))

    @cached_property
    def variables(self) -> set[str]:
        return {node.label for node in self.nodes if node.form == "name" and node.is_target}

    def excess(self, word: str | float) -> int:
        """How many more times the translation uses something than the original does."""
        word = in_octave(word) if isinstance(word, str) else word
        return self.translated_words[word] - self.words[word]

    def doubt(self, word: str | float) -> int:
        """What it costs to bring something in: nothing if it seems to have been lost, most if the original has none."""
        if self.excess(word) < 0:
            return 0
        return 1 if self.words[in_octave(word) if isinstance(word, str) else word] else 3
