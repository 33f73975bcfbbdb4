"""Finds the personal details in a conversation: by the names of fields, and by patterns in text."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from secondweek._grading.prose.english import words
from secondweek._transcripts.auditing.words import pieces
from secondweek._transcripts.reading.conversation import Conversation, parsed

Kind = Literal["name", "handle", "email", "birth", "street", "digits", "secret"]
Detail = tuple[Kind, str]

_PEOPLE = words(
    """user customer client member patient employee contact holder cardholder recipient guest person owner sender payee
    beneficiary buyer caller requester applicant dependent spouse"""
)
_PARTS_OF_A_NAME = words("first given middle last family full legal maiden nick preferred")
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = tuple(
    (kind, re.compile(pattern))  # type: ignore[misc]
    for kind, pattern in (
        ("secret", r"\b(?:password|passcode|secret|api key|(?:access|auth|refresh|session) token|pin|cvv|cvc|otp)$"),
        ("name", r"\b(?:surname|firstname|lastname|fullname)$"),
        ("handle", r"\b(?:username|login|handle)$"),
        ("birth", r"\b(?:dob|birth|birthday|birthdate)\b"),
        ("digits", r"\b(?:phone|mobile|telephone|zip|zipcode|postcode|postal|ssn|passport|iban|licen[cs]e number)\b"),
        ("digits", r"\b(?:last four|last$|(?:card|account|routing) number|(?:tax|national) id|ip address)"),
        ("digits", r"\b(?:tel|cell|fax|ip|mrn|nino|sort code|(?:security|insurance|medical record|nhs) number)$"),
        ("street", r"\b(?:address|street|address line)$"),
    )
)
_NAME = r"(?:[OD]['\u2019]|Ma?c(?=[A-Z]))?[A-Z\u00c0-\u00dd][^\W\d_A-Z]+(?:[-'][^\W\d_]+)?"
_STREETS = "Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Close|Court|Place|Terrace|Crescent|Circle"
_DAY = r"\d{4}-\d\d-\d\d|\w+ \d\d?\w{0,2},? \d{4}|\d\d?\w{0,2} \w+ \d{4}|\d\d?[/.]\d\d?[/.]\d{4}"
_IN_TEXT: tuple[tuple[Kind, re.Pattern[str]], ...] = tuple(
    (kind, re.compile(pattern))  # type: ignore[misc]
    for kind, pattern in (
        ("secret", r"\b((?:sk|pk|rk|gh[pos]|xox[abp])[-_][\w-]{16,}|AKIA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w.-]{20,})"),
        ("secret", r"(?i:\bbearer |\b(?:password|passcode|pin)(?: is|:) )([^\s,]*\d[^\s,]*(?<!\.))"),
        ("secret", r"(?i:[?&](?:\w*token|\w*key|sig|signature|password)=)([\w.%-]{8,})"),
        ("secret", r"(?i:\b(?:cvv|cvc|security code)(?: is|:)? )(\d{3,4})\b"),
        ("digits", r"(?i:\b(?:phone|mobile|cell|tel|(?:call|text|reach) me)[a-z :.]{1,12})(\d[\d -]{5,14}\d)(?![\w:])"),
        ("digits", r"(?<![\w.])((?:\d{1,3}\.){3}\d{1,3})(?!\.?\w)"),
        ("email", r"(?<![\w.+-])([\w.+-]{1,64}(?:@|%40)[\w-]{1,64}(?:\.[\w-]{1,64}){1,4})"),
        ("digits", r"(?<![\w-])(\d{3}-\d\d-\d{4}|\d{4}(?:[ -]?\d{4}){3}|[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7})(?![\w-])"),
        ("digits", r"(?<![\w-])(\+\d[\d ().-]{8,16}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?![\w-])"),
        ("digits", r"\bending (?:in|with) \**(\d{4})\b"),
        ("street", rf"\b(\d{{1,5}} (?:[A-Z]\w+ ){{1,3}}(?:{_STREETS}))\b"),
        ("name", rf"(?:(?i:\bname(?: is|'s|:)\**) |\b(?:Mrs?|Ms|Dr)\.? )({_NAME}(?: {_NAME}){{0,2}})"),
        ("name", rf"\b(?:I['\u2019]m|I am|[Tt]his is) ({_NAME} {_NAME})"),
        ("name", rf"\b(?:Hi|Hello|Dear|Thanks|Thank you),? (?!There|Customer|Sir|Madam|Team)({_NAME})[,.!]"),
        ("handle", r"(?i:\b(?:user|customer|member|account) ?(?:id|name|number)\b(?: is)?)\W{1,4}([\w.-]*\d\w*)"),
        ("birth", rf"(?i:\b(?:born(?: on)?|(?:birth(?:day|date)?|dob)(?: is)?))\W{{1,5}}({_DAY})"),
    )
)


def details_in(conversation: Conversation) -> Iterator[Detail]:
    for message in conversation.messages:
        yield from _in_value(parsed(message.text))
        for call in message.calls:
            yield from _in_value(call.arguments)


def _in_value(value: Any, key: str = "", is_a_person: bool = False) -> Iterator[Detail]:
    if isinstance(value, dict):
        kinds = {_kind_of(name, False) for name in value} | {"email" for name in value if "email" in name.lower()}
        is_a_person = not {"email", "birth", "handle"}.isdisjoint(kinds) or not _PEOPLE.isdisjoint(pieces(key))
        for name, part in value.items():
            yield from _in_value(part, f"{key} {name}" if key in ("name", "address") else name, is_a_person)
    elif isinstance(value, list):
        for part in value:
            yield from _in_value(part, key)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        text = str(value)
        yield from ((kind, found) for kind, pattern in _IN_TEXT for found in pattern.findall(text))
        is_someone = not _PEOPLE.isdisjoint(pieces(key)[-1:]) and re.fullmatch(rf"{_NAME}(?: {_NAME}){{1,2}}", text)
        kind = "name" if is_someone else _kind_of(key, is_a_person)
        has_digits = any(map(str.isdigit, text))
        if kind and 1 < len(text) < 200 and "@" not in text and (has_digits or kind in ("name", "handle", "secret")):
            yield kind, text


def _kind_of(key: str, is_a_person: bool) -> Kind | None:
    named = pieces(key)
    is_their_name = is_a_person and named in (("name",), ("display", "name"))
    if is_their_name or ("name" in named and not (_PARTS_OF_A_NAME | _PEOPLE).isdisjoint(named)):
        return "name"
    if re.fullmatch(r"line_?[12]", key):
        return "street"
    if named[-1:] in (("id",), ("number",)) and not _PEOPLE.isdisjoint(named[-2:]):
        return "handle"
    said = " ".join(named)
    return next((kind for kind, pattern in _KINDS if pattern.search(said)), None)
