"""A web page, as the text that a reader sees."""

from collections import Counter
from html.parser import HTMLParser

from growshell.runner.looking.description import Description, Focus, counted
from growshell.runner.looking.excerpt import Passage, excerpt
from growshell.runner.looking.text import Start

_UNSEEN = ("script", "style", "template", "svg")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LABELLED = ("title", *_HEADINGS, "li", "tr")
_BLOCKS = (*_LABELLED, "p", "div", "br", "pre", "dt", "dd", "table", "section", "article", "blockquote", "option")


def describe_html(start: Start, focus: Focus) -> Description:
    page = _Page()
    page.feed(start.text)
    page.close()
    page.end_block()
    headings = sum(page.tags[tag] for tag in _HEADINGS)
    counts = [counted(headings, "heading"), counted(page.tags["table"], "table"), counted(page.tags["a"], "link")]
    whose = "with" if start.is_whole else "of which only the start was looked at, with"
    return Description(f"HTML {whose} {', '.join(counts)}", excerpt(page.passages, focus.words, focus.characters))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.passages: list[Passage] = []
        self.tags: Counter[str] = Counter()
        self._label = ""
        self._pieces: list[str] = []
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.tags[tag] += 1
        if tag in _UNSEEN:
            self._unseen += 1
        elif tag in ("td", "th"):
            self._pieces.append(" | ")
        else:
            self._break_at(tag)
            if tag in _LABELLED:
                self._label = tag

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen - 1)
        self._break_at(tag)
        if tag in _LABELLED:
            self._label = ""

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._pieces.append(data)

    def _break_at(self, tag: str) -> None:
        """A table's row stays on one line."""
        if self._label == "tr" and tag in _BLOCKS and tag not in ("tr", "table"):
            self._pieces.append(" ")
        elif tag in _BLOCKS:
            self.end_block()

    def end_block(self) -> None:
        text = " ".join("".join(self._pieces).split()).removeprefix("| ")
        if text:
            self.passages.append(Passage(self._label, text))
        self._pieces.clear()
