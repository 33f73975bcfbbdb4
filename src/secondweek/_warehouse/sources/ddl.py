"""Reads one CREATE TABLE, ALTER TABLE or INSERT from sqlglot's tokens.

Its parser is not used: it fails on many a vendor's clause, or passes the whole statement off as an opaque command.
Names, types and keys have the same shape in every dialect, and the rest can be skipped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import TokenType

from secondweek._errors import SecondweekError
from secondweek._warehouse.sources.catalogue import Declared

_NOT_COLUMNS = ("CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "EXCLUDE", "FULLTEXT", "SPATIAL", "LIKE")
_STRINGS = {TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.RAW_STRING, TokenType.BYTE_STRING}
_STRINGS |= {TokenType.HEREDOC_STRING, TokenType.UNICODE_STRING, TokenType.HEX_STRING, TokenType.BIT_STRING}


@dataclass(frozen=True, slots=True)
class Word:
    """`bare` is its upper case if it was not quoted, and otherwise empty. A bracket holds its `parts`."""

    text: str
    bare: str
    is_value: bool = False
    parts: "list[list[Word]] | None" = None


def words_of(sql: str, dialect: str) -> list[list[Word]]:
    """The parts between its outermost commas."""
    try:
        tokens = sqlglot.tokenize(sql, dialect)
    except sqlglot.errors.SqlglotError:
        raise SecondweekError("It has a quote that is not closed, or is in another dialect: see --dialect.") from None
    stack: list[list[list[Word]]] = [[[]]]
    angles = 0  # the commas of STRUCT<a INT64, b STRING> separate nothing
    for token in tokens:
        kind, text, part = token.token_type, token.text, stack[-1][-1]
        if kind == TokenType.LT and (angles or (part and part[-1].bare in ("STRUCT", "ARRAY", "MAP"))):
            angles += 1
        elif angles:
            angles -= text.count(">") if kind not in _STRINGS else 0
        elif kind == TokenType.L_PAREN or (kind == TokenType.L_BRACKET):
            stack.append([[]])
            part.append(Word(text, text, parts=stack[-1]))
        elif kind in (TokenType.R_PAREN, TokenType.R_BRACKET) and len(stack) > 1:
            stack.pop()
        elif kind == TokenType.COMMA:
            stack[-1].append([])
        elif kind in _STRINGS or kind == TokenType.IDENTIFIER:
            part.append(Word(text, "", kind in _STRINGS))
        else:
            part += [Word(each, each.upper(), kind == TokenType.NUMBER) for each in text.split()]
    if len(stack) > 1:
        raise SecondweekError("It has a bracket that is not closed. Is the file cut short?")
    return stack[0]


def name_at(words: list[Word], dialect: str) -> tuple[tuple[str, ...], list[Word]]:
    """The dotted name that they start with, and the words after it."""
    while words and words[0].bare in ("IF", "NOT", "EXISTS", "ONLY"):
        words = words[1:]
    if not words:
        raise SecondweekError("It names no table.")
    parts, at = [words[0].text], 1
    while at + 1 < len(words) and words[at].bare in (".", "-"):
        parts += [words[at + 1].text] if words[at].bare == "." else []
        at += 2
    return tuple(parts[0].split(".") if dialect == "bigquery" and len(parts) == 1 else parts), words[at:]


def after(words: list[Word], keyword: str) -> list[Word]:
    return next((words[n + 1 :] for n, word in enumerate(words) if word.bare == keyword), [])


def names_in(words: list[Word]) -> list[str]:
    """Those in the first bracket."""
    return next(([part[0].text for part in word.parts if part] for word in words if word.parts), [])


def define(table: Declared, definition: list[Word], dialect: str) -> None:
    """Adds one column or constraint."""
    if not definition:
        return
    first, bares = definition[0], [word.bare for word in definition]
    has_columns = any(w.parts and w.parts[0] and not w.parts[0][0].is_value for w in definition[1:3])
    is_index = first.bare in ("KEY", "INDEX", "PERIOD") and (has_columns or "FOR" in bares)
    own = []
    if first.bare not in _NOT_COLUMNS and (not is_index or bares[1] in ("VARCHAR", "NVARCHAR")):
        if table.column(first.text):
            raise SecondweekError(f"It has two columns called {first.text}.")
        own, table.types[first.text] = [first.text], _type(definition[1:])
        if bares[1:2] == ["ENUM"]:
            table.values[first.text] = tuple(names_in(definition))
    if "PRIMARY" in bares and "KEY" in bares[bares.index("PRIMARY") :][:2]:
        table.key = tuple(own or names_in(after(definition, "PRIMARY")))
    if "REFERENCES" in bares:
        columns = own or names_in(after(definition, "FOREIGN"))
        parent, rest = name_at(after(definition, "REFERENCES"), dialect)
        if len(columns) == 1:
            table.references[columns[0]] = (".".join(parent[-2:]), next(iter(names_in(rest[:1])), None))


def _type(words: list[Word]) -> str:
    if not words or words[0].bare in ("AS", "PRIMARY", "NOT", "DEFAULT", "REFERENCES"):
        return ""
    brackets = [word for word in words[1:3] if word.parts is not None]
    if any(word.bare == "[" for word in brackets):
        return "array"
    return words[0].text + (f"({','.join(names_in(brackets))})" if brackets and words[1].bare != "IDENTITY" else "")


def inserted(parts: list[list[Word]]) -> Iterator[list[str | None]]:
    for words in (after(parts[0], "VALUES"), *parts[1:]):
        if words and words[0].parts:
            yield [_value(cell) for cell in words[0].parts]
        if len(words) > 1:  # ON CONFLICT, or the like
            return


def _value(words: list[Word]) -> str | None:
    """The literal, from inside any cast or call such as TO_DATE."""
    for number, word in enumerate(words):
        if word.is_value or (not word.bare and len(words) == 1):
            return "-" * (number > 0 and words[number - 1].bare == "-") + word.text
        if re.fullmatch("TRUE|FALSE", word.bare):
            return word.text
        if word.parts:
            return _value(word.parts[0])
    return None
