"""The sections of the guide to translating, for a page or a terminal."""

import functools
import re
import textwrap
from dataclasses import dataclass

from pyport.report.text import WIDTH, aligned
from pyport.resources import GUIDE

_EXAMPLES = "the-differences-that-bite"  # the section that sets the variables which the examples use


@dataclass(frozen=True)
class Section:
    title: str
    markdown: str

    @functools.cached_property
    def html(self) -> str:
        from markdown_it import MarkdownIt

        return str(MarkdownIt("commonmark", {"html": False}).enable("table").render(self.markdown))

    @property
    def text(self) -> str:
        blocks = map(_plain, re.split(r"\n{2,}", self.markdown))
        return "\n\n".join([self.title, *blocks])


@functools.cache
def sections() -> dict[str, Section]:
    """By the anchor that Finding.guide gives."""
    _, *parts = re.split(r"^(#{2,3}) (.+)\n", GUIDE.read_text(encoding="utf-8"), flags=re.MULTILINE)
    found = {_anchor(title): (level, title, body) for level, title, body in zip(*[iter(parts)] * 3, strict=True)}
    variables = re.findall(r"```octave\n(.+)\n", found[_EXAMPLES][2])[0]

    def standing_alone(body: str) -> str:
        body = re.sub(r"\[([^\]`]+)\]\([^) ]*(?:#|\.md|\.\./)[^) ]*\)", r"\1", body.strip())  # its links lead nowhere
        uses = re.search(r"^\|.*`.*\b[Av]\b", body, re.MULTILINE)
        return body + (f"\n\nThe examples take `{variables}`" if uses else "")

    return {
        anchor: Section(title, standing_alone(body)) for anchor, (level, title, body) in found.items() if level == "###"
    }


def _anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def _plain(block: str) -> str:
    if block.startswith("```"):
        return textwrap.indent("\n".join(block.split("\n")[1:-1]), "    ")
    if not block.startswith("|"):
        return block if block.startswith("- ") else textwrap.fill(block, WIDTH, break_on_hyphens=False)
    rows = [
        [cell.strip(" `").replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)[1:-1]]
        for row in block.split("\n")
    ]
    del rows[1]
    return aligned(rows, "  ")
