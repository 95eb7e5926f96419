"""A slip on one line can often be made up for on another. So a proof stands only if no other line has as good a one."""

from collections.abc import Sequence

from pyport.locating.edits.original import Original, words
from pyport.locating.edits.proposing import Draft
from pyport.result import Place

MARGIN = 2  # in the units of an edit's cost: a proof that is this much dearer than another is no rival to it
_MOST_FOR_TEXT = 2


def lines(draft: Draft) -> set[Place]:
    return {place for edit in draft.edits for place in edit.places}


def ranked(proofs: Sequence[Draft], written: Draft, originals: Sequence[str]) -> list[Draft]:
    """The likeliest proof, and then those that are about as likely."""
    theirs = Original(originals, ()).words

    def distance(draft: Draft) -> int:
        """How many words only one of the two texts has, apart from names that are the author's own."""
        ours = words(node for passage in draft.passages for node in passage.nodes)
        compared = theirs.keys() | {word for word in ours if not str(word).isidentifier()}
        return sum(abs(ours[word] - theirs[word]) for word in compared)

    def unlikeliness(draft: Draft) -> int:
        further = max(-_MOST_FOR_TEXT, min(distance(draft) - distance(written), _MOST_FOR_TEXT))
        return sum(edit.cost for edit in draft.edits) + further

    scored = sorted(((unlikeliness(each), each) for each in proofs), key=lambda pair: pair[0])
    return [draft for score, draft in scored if score < scored[0][0] + MARGIN]
