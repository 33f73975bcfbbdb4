"""Templates into HTML. Every value is escaped, and no template marks one as safe."""

import json
import re
from functools import cache
from importlib import resources
from urllib.parse import quote, urlencode

import jinja2

import secondweek
from secondweek._analysis import KINDS, MEANINGS
from secondweek._view import audits, plots, words
from secondweek._view.episode import steps

# Controls, halves of a character, and whatever would reorder text or hide some. They are shown as escapes.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)


def render(template: str, **values: object) -> str:
    html = _environment().get_template(template).render(values).replace("\r\n", "\n")
    return _UNSEEN.sub(lambda found: "\\u007f" if found[0] == "\x7f" else json.dumps(found[0])[1:-1], html)


@cache
def static(name: str) -> str:
    return (resources.files("secondweek._view") / "static" / name).read_text(encoding="utf-8")


def address(page: str, /, *names: str, **query: object) -> str:
    """It always starts with a slash and the page, so no name can make it lead elsewhere."""
    given = urlencode({key: value for key, value in query.items() if value}, errors="backslashreplace")
    return quote("/".join(("", page, *names)), errors="backslashreplace") + (f"?{given}" if given else "")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("secondweek._view"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"words": words, "plots": plots, "steps": steps, "audits": audits, "address": address}
    environment.globals |= {"MEANINGS": MEANINGS, "KINDS": KINDS, "served": True, "version": secondweek.__version__}
    environment.filters |= {"number": words.number, "interval": words.interval, "counted": words.counted}
    environment.filters |= {"clipped": words.clipped, "plain": words.plain, "commas": "{:,}".format}
    return environment
