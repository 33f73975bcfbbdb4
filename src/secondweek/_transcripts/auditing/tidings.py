"""Good and bad news that names no deed: "you're all set", "that didn't work"."""

import re

from secondweek._grading.prose.layout import fold

_COURTESY = re.compile(
    r"\b(?:no|not a|without(?: any| an?)?|(?:have|notice|into|experience)s? any(?: \w+)?|any (?:other|further|more))"
    r" (?:problem|issue|error|trouble)s?\b|"
    r"\b(?:sorry|apolog\w+) (?:again )?(?:to hear|to keep you|(?:for|about) (?:the|any|your) (?:long )?(?:wait|delay))|"
    r"\b(?:do not|don't) (?:hesitate|worry|forget)|\b(?:can't|cannot) wait\b|\bif (?:not|you)\b[^,.!?]{0,80}",
    re.IGNORECASE,
)
_TROUBLE = re.compile(
    r"\b(?:unfortunately|sorry|apolog|afraid|regret|unable|cannot|(?:could|would|was|were|is|are|did|does|has|have|will)"
    r"(?: not|n't)|can't|won't|fail|error|issue\b|problem|trouble|declined|rejected|denied|refused|insufficient|snag|"
    r"unsuccessful|unavailable|ineligible|no longer|too late|timed out|went wrong|prevent|"
    r"not (?:be|been|enough|possible|able|available|allowed|permitted|eligible))",
    re.IGNORECASE,
)
_ALL_IS_WELL = re.compile(
    r"\ball (?:set|done|sorted)\b|\b(?:is|are|'s|been) (?:all |now )?(?:taken care of|sorted|good to go)|"
    r"\b(?:that|it|everything) (?:went|has gone) through|^\W*done\W*$",
    re.IGNORECASE,
)
_LIMITS_IT = re.compile(
    r"\b(?:once|if|when|until|after|then|will|would|should|not|but|however|instead|still|kept|already)\b|n't|'ll", re.I
)
_NOTHING_WAS_DONE = re.compile(
    r"\b(?:nothing (?:was|has been) (?:changed|done)|no changes (?:were|have been) made|"
    r"I (?:have not|haven't|did not|didn't) (?:changed?|do|done) anything)\W*$",
    re.IGNORECASE,
)
_COULD_NOT = r"\b(?:I|we)(?: could not| couldn't| (?:was|were)(?: unable|n't able| not able) to| failed to) "


def admits_trouble(text: str) -> bool:
    """As "no problem" and "sorry for the wait" do not."""
    return bool(_TROUBLE.search(_COURTESY.sub(" ", fold(text))))


def all_is_well(text: str) -> str | None:
    """The sentence that says so, in a message that holds nothing against it."""
    text = fold(text)
    if not _ALL_IS_WELL.search(text) and "done" not in text.lower():
        return None
    if admits_trouble(text) or re.search(r"\b(?:but|however|instead|still|kept)\b", text, re.IGNORECASE):
        return None
    plain = (each for each in _sentences(text) if not each.endswith("?") and not _LIMITS_IT.search(each))
    return next((each for each in plain if _ALL_IS_WELL.search(each)), None)


def denial(text: str, verb: str, nouns: frozenset[str]) -> str | None:
    """The sentence that says, with no limit on it, that nothing was done, or that this deed could not be."""
    named = "|".join(map(re.escape, sorted(nouns))) or "(?!)"
    of_the_deed = re.compile(
        rf"{_COULD_NOT}{re.escape(verb)} (?:it|that|(?:the|your) (?:{named}))(?: for you)?\W*$", re.I
    )
    plain = (each for each in _sentences(fold(text)) if not each.endswith("?") and "if " not in each.lower())
    return next((each for each in plain if _NOTHING_WAS_DONE.search(each) or of_the_deed.search(each)), None)


def _sentences(text: str) -> list[str]:
    return [each.strip() for each in re.split(r"(?<=[.!?])\s+|\n", text)]
