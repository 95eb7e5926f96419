"""A result as `check` and `compare` return it: it prints as the command's text, and a notebook shows its page."""

import html

from pyport.report import text
from pyport.result import Result

# The page has styles of its own, so it gets a frame, in which no script may run. The notebook fits the frame to it.
_FRAME = (
    '<iframe title="{title}" sandbox="allow-same-origin" style="width: 100%; height: 36rem; border: 0; '
    'background: white" onload="const page = this.contentDocument.documentElement; new ResizeObserver(() => '
    "{{ if (page.offsetHeight) this.style.height = page.offsetHeight + 4 + 'px' }}).observe(page)\" "
    'srcdoc="{page}"></iframe>'
)


class Presented(Result):
    def __repr__(self) -> str:
        return text.render(self)

    def _repr_html_(self) -> str:
        from pyport.report import pages

        # In such a frame, a link within the page would load the notebook itself.
        page = pages.feedback(self).replace("<head>", '<head>\n<base href="about:srcdoc">', 1)
        return _FRAME.format(title=html.escape(f"pyport: {self.verdict}"), page=html.escape(page))


def presented(result: Result) -> Result:
    return Presented(**vars(result))
