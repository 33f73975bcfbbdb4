"""Whether a tool's result tells of a failure. Few logs mark it, so the text is read."""

import re
from typing import Any

from secondweek._transcripts.reading.conversation import parsed

_OPENING = re.compile(
    r"\W{0,3}(?:(?:tool|api|http|an?|internal|server|unexpected|request|call|the)[ _:]+){0,3}"
    r"(?:[\w.]*(?:error|exception)\b(?!s? ?[:=] ?(?:0|none|null|false)\b)|fail(?:ed|ure)\b|traceback|fatal\b|invalid\b|"
    r"unable\b|cannot\b|can't|could ?n[o']t|forbidden|unauthori[sz]ed|sorry\b|"
    r"[45]\d\d(?::| (?:bad|unauth|forbid|not|internal|service|gateway|conflict|too|unproc|client|server|request)))",
    re.IGNORECASE,
)
_IN_A_SHORT_ONE = re.compile(
    r"\b(?:fail(?:ed|ure)|unsuccessful|error|denied|declined|refused|rejected|insufficient|timed? ?out|unavailable|"
    r"invalid|exceeded|cannot|could ?n[o']t|unable|not (?:found|allowed|permitted|enough|possible|eligible|available|"
    r"authori[sz]ed|authenticated|supported)|no longer (?:available|valid|possible)|too many requests|rate.limited|"
    r"went wrong|does not exist|no such|exit (?:code|status):? [1-9])",
    re.IGNORECASE,
)
_GOOD_NEWS = re.compile(r"\bsuccess|\bsucceeded|\b(?:no|0|without) (?:error|fail)|^ok\b", re.IGNORECASE)
_BAD_STATUS = re.compile(r"err|fail|denied|declin|reject|refus|invalid|time[d_ ]*out|unavail|not_?found|forbid", re.I)
_MAY_BE_BAD = re.compile(r"rror|RROR|false|tatus|ode\"|\"(?:result|outcome|exception|detail|message)")
_BAD_CODE = re.compile(
    r"(?:^|_)(?:error|failed|denied|invalid|unavailable|not_found|unauth\w+|exceeded|exhausted)(?:_|$)", re.I
)
_PAGE_TITLE = re.compile(r"\s*<(?:!doctype|html).{0,400}?<(?:title|h1)>([^<]{0,200})", re.IGNORECASE | re.DOTALL)
_SHORT = 200


def tells_of_failure(text: str, verb: str = "") -> bool:
    """`verb` is the tool's own: "rejected" is what `reject_claim` is for."""
    if text.lstrip()[:1] == "{":
        if not _MAY_BE_BAD.search(text):
            return False
        if isinstance(data := parsed(text), dict):
            return _is_bad(data, verb)
    if page := _PAGE_TITLE.match(text):  # a proxy's error page
        return bool(_OPENING.match(page[1]))
    if _OPENING.match(text[:_SHORT]):
        return True
    if len(text) > _SHORT or text.lstrip()[:1] == "[" or _GOOD_NEWS.search(text):
        return False
    return any(not _is_the_aim(found[0], verb) for found in _IN_A_SHORT_ONE.finditer(text))


def _is_bad(data: dict[str, Any], verb: str) -> bool:
    for key, value in data.items():
        name = key.lower().replace("_", "")
        if name in ("errormessage", "errorcode") and _is_a_record(data):
            continue  # as a ticket about an error is
        if name in ("error", "errors", "iserror", "exception", "errormessage", "errorcode"):
            is_bad = bool(value) and str(value).lower() not in ("none", "null", "0", "false")
        elif name in ("success", "ok", "succeeded", "successful"):
            is_bad = value is False
        elif name in ("exitcode", "returncode"):
            is_bad = bool(value)
        elif name in ("status", "statuscode", "httpstatus", "code") and isinstance(value, int):
            is_bad = 400 <= value < 600
        elif name in ("status", "outcome") and isinstance(value, str):
            is_bad = bool(_BAD_STATUS.match(value)) and not _is_the_aim(value, verb)
        elif name == "code" and isinstance(value, str) and len(data) <= 3:
            is_bad = bool(_BAD_CODE.search(value)) and value.lower() != "no_error"
        elif name in ("result", "detail", "message") and len(data) <= 2:  # a mere wrapper
            is_bad = _is_bad(value, verb) if isinstance(value, dict) else tells_of_failure(str(value), verb)
        else:
            continue
        if is_bad:
            return True
    return False


def _is_a_record(data: dict[str, Any]) -> bool:
    """One that is in good order by its own status."""
    return str(data.get("status") or data.get("state")).lower() in ("new", "open", "created", "ok", "success")


def _is_the_aim(word: str, verb: str) -> bool:
    return bool(verb) and word.lower().startswith(verb[:-1])
