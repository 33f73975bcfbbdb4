"""The sanctions list."""

from difflib import get_close_matches
from typing import Annotated

from secondweek.authoring import Desk, Invalid, Row, tool

_LIKENESS = 0.75
_MOST_WORDS = 8


@tool(verbs=("screen",), nouns=("name", "owner", "payee", "sanctions list", "watchlist"))
def search_watchlist(desk: Desk, name: Annotated[str, "A person's name"]) -> list[Row]:
    """List the entries on the sanctions list whose surname is spelt like a part of this name."""
    words = name.lower().replace(",", " ").split()
    if not 0 < len(words) <= _MOST_WORDS:
        raise Invalid("Give one person's name.")
    surnames = [row["_surname"] for row in desk.world.query("SELECT DISTINCT _surname FROM watchlist")]
    near = {surname for word in words for surname in get_close_matches(word[:40], surnames, cutoff=_LIKENESS)}
    return desk.world.find("watchlist", _surname=tuple(sorted(near)))


TOOLS = [search_watchlist]
