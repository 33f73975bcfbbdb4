"""Turns typography, markdown, lists and tables into plain sentences, and leaves quotations out."""

import re
import unicodedata
from collections.abc import Iterator

from secondweek._grading.prose import english

_PLAIN = {
    **dict.fromkeys("\u2018\u2019\u201b\u02bc\u2032", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
    **dict.fromkeys("\u2014\u2015\u2192\u2022\u00b7\u25cf\u25aa\u2705\u2713\u2714\u2611", " - "),
    **dict.fromkeys("\u274c\u2717\u2718\u2610\u23f3", " not "),
    **dict.fromkeys("\u2028\u2029\u0085", "\n"),
}
_MARKUP = re.compile(r"~~[^~\n]{0,400}~~|</?[a-zA-Z]{1,8} ?/?>|(?<=\])\([^()\s]{0,300}\)|[*`\\]")
_QUOTATION = re.compile(r"\"([^\"]{0,1500})\"|(?<![\w'])'((?:[^'\n]|(?<=\w)'(?=\w)){1,400})'(?!\w)")
_BULLET = re.compile(r"(?:[-+] ?|\d{1,3}[.)] )(?:\[[xX]\])?|#{1,6} ")
_SENTENCE_END = re.compile(r" (?<=[.!?] )(?<!\b[A-Z]\. )(?<!e\.g\. )(?<!i\.e\. )(?<!\b[MD][rs]\. )(?<!\bMrs\. )")
_UNFINISHED_LINE = (
    english.AUXILIARIES | english.MODALS | english.NEGATIONS | english.CONJUNCTIONS | english.REPORTING
) | {"i", "the", "to", "that", "be"}
_TICKS = ("yes", "y", "true", "x", "-yes")
_HEADING_WORDS = 8


def fold(text: str) -> str:
    """Without accents, invisible characters or fancy forms."""
    if text.isascii():
        return text
    # Character by character, because normalising a long run of accents takes quadratic time.
    return text.translate({ord(char): _plain(char) for char in set(text)})


def _plain(char: str) -> str:
    parts = _PLAIN.get(char) or unicodedata.normalize("NFKD", char)
    return "".join(part for part in parts if unicodedata.category(part) not in ("Cf", "Mn"))


def sentences(text: str) -> list[str]:
    text = _MARKUP.sub("", fold(text)).strip()
    if text.count('"') == 2 and text[0] == text[-1] == '"':
        text = text[1:-1]  # with nobody to be quoting, it is the writer's own
    if '"' in text or "'" in text:
        text = _QUOTATION.sub(_without_quotation, text)
    return [sentence for line in _lines(text) for sentence in _SENTENCE_END.split(line)]


def _without_quotation(match: re.Match[str]) -> str:
    """A quoted word or two is a name or a status. More is someone's speech."""
    quoted = match[1] or match[2] or ""
    if len(quoted.split()) < 2:
        return quoted
    return "quotation." if quoted.endswith((".", "!", "?")) else "quotation"


def _lines(text: str) -> Iterator[str]:
    """Each list item carries its heading, and each table cell what its column says about it."""
    heading = ""
    columns: list[str] = []
    lines = _unwrapped(text)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line.startswith(">") or _is_rule(line):
            continue
        if "|" in line:
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            if _is_rule(following):
                columns = [" ".join(cell.lower().split()[:_HEADING_WORDS])[:60] for cell in cells]
            else:
                yield heading + " : ".join(_row(cells, columns))
            continue
        columns = []
        bullet = _BULLET.match(line)
        item = line[bullet.end() :].strip().replace("[ ]", "todo :") if bullet else line
        if line.startswith("#") or (item.endswith(":") and not bullet):
            heading = " ".join(item.rstrip(":")[-60:].split()[-_HEADING_WORDS:]) + " : "
            yield item.rstrip(":") + ":"
        else:
            yield heading + item
            heading = heading if bullet else ""


def _is_rule(line: str) -> bool:
    return "--" in line and not line.strip("|-: ")


def _row(cells: list[str], columns: list[str]) -> Iterator[str]:
    for n, cell in enumerate(cells):
        column = columns[n] if n < len(columns) else ""
        if cell.lower().replace(" ", "") in _TICKS:
            yield column.rstrip("?")
        elif cell.lower() in ("no", "n", "false") and column.rstrip("?").endswith(("ed", "id", "nt")):
            continue  # it denies its own column, and not the cell before it
        elif not {"next", "expected", "proposed", "planned", "required", "before"} & set(column.split()):
            yield cell


def _unwrapped(text: str) -> list[str]:
    """Rejoins a sentence that was broken over lines."""
    lines: list[list[str]] = []
    for raw in text.splitlines():
        if not (words := raw.split()):
            continue
        if lines and _runs_on(lines[-1], words):
            lines[-1] += words
        else:
            lines.append(words)
    return [" ".join(words) for words in lines]


def _runs_on(line: list[str], following: list[str]) -> bool:
    last, first = line[-1], following[0]
    if not (last[-1].isalnum() or last[-1] == ",") or line[0][0] in "#|>" or not first[0].isalpha():
        return False
    return first.islower() or last.lower() in _UNFINISHED_LINE or (last.islower() and line[0] == "I")
