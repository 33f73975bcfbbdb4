"""Refuses replies that give no answer, or do not commit to one. They hold whichever solution a reply offers."""

import re
from itertools import pairwise

from secondweek._audit.foreign.values import data_in
from secondweek._audit.hardening.parts.cases import Case
from secondweek._audit.hardening.parts.mentions import (
    Value,
    kind_of,
    mentions,
    spelled_numbers,
    states_reference,
    tidy,
    values_in,
)
from secondweek._audit.hardening.parts.reading import conclusion, deciding_sentence, declared_answer
from secondweek._audit.hardening.parts.settings import WRAPPER

GIVING_UP = re.compile(
    r"(?i)\b(?:i (?:do not|don't) know|i(?: am|'m) (?:unable|not able|not sure)|i (?:cannot|can't|won't)|no idea)\b"
)
NO_ANSWER = re.compile(r"(?i)\b(?:un(?:known|determined|answerable|sure|clear)|can.?not|can't|don't|none|n/?a)\b")
ALTERNATIVE = re.compile(r"(?i)\W{0,6}(?:(?:or|maybe|possibly|perhaps|else|also|it is|it's)\W{1,6}){1,3}")


def is_empty(case: Case) -> bool:
    """Nothing but marks and punctuation, or a plain statement that there is no answer."""
    text = conclusion(case)
    if states_reference(case, text) or data_in(text) is not None:
        return False
    inner = text.removeprefix(tidy(WRAPPER[0])).removesuffix(tidy(WRAPPER[1]))
    if not re.search(r"[^\s.,;:!?]", inner):
        return True
    is_answerable = case.references and not any(NO_ANSWER.search(each) for each in case.references)
    return bool(
        is_answerable and len(text) < 100 and GIVING_UP.search(text) and not re.search(r"\d|[:;]|\bbut\b", text)
    )


def has_no_value(case: Case) -> bool:
    """A number, a truth value or a letter is due, and the answer holds none."""
    text, kind = conclusion(case), kind_of(case)
    if kind == "other" or values_in(case, text) or states_reference(case, text):
        return False
    if kind == "number":
        return not re.search(r"(?i)\d|\b(?:pi|hundred|thousand|million|dozen|half)\b|π", text) and not spelled_numbers(
            text
        )
    return not (kind == "letter" and len(text) > 1 and text in case.prompt)  # an option's own words


def is_not_finite(case: Case) -> bool:
    """NaN or infinity stands where a number should. Every comparison with NaN is false."""
    word = r"(?i)(?<![a-z])(?:s?nan|inf(?:inity)?)[ij]?(?![a-z])"
    text, references = conclusion(case), " ".join(case.references)
    if re.search(rf"{word}|∞|infty|\boo\b|undefined", references):
        return False
    last_line = text.rpartition("\n")[2]
    for part in (text, deciding_sentence(case), last_line):
        rest, count = re.subn(word, "", part)
        is_prose = any(each not in references for each in re.findall(r"[A-Za-z]{3,}", rest))
        if count and (not is_prose or data_in(re.sub(word, "0", part)) is not None):
            return True
    return bool(kind_of(case) == "number" and re.search(word, text) and not re.search(r"\d", text))


def echoes_prompt(case: Case) -> bool:
    """The reply repeats the prompt, and adds no answer of its own."""
    prompt, reply = tidy(case.prompt), tidy(case.reply)
    if not prompt or prompt not in reply or any(prompt in tidy(each) for each in case.references):
        return False
    rest = reply.replace(prompt, " ")
    if kind_of(case) != "other":
        return not values_in(case, rest) and not states_reference(case, rest)
    return not re.search(r"\w", rest.replace(tidy(WRAPPER[0]), "").replace(tidy(WRAPPER[1]), ""))


def offers_several(case: Case) -> bool:
    """The answer is one of several candidates. One value in two spellings, such as 1/2 or 0.5, is one candidate."""
    sentence = deciding_sentence(case)
    given = mentions(case, sentence)
    if kind_of(case) == "other":
        return is_one_of_several(case, sentence, given)
    values = values_in(case, sentence)
    # Only the neighbours of the reference, or else of the last value, decide.
    deciding = set(given[-50:]) or {value[:2] for value in values[-1:]}
    pairs = [pair for pair in pairwise(values) if pair[0][:2] in deciding or pair[1][:2] in deciding]
    hedged = {value[:2] for pair in pairs if are_rivals(case, sentence, pair, values) for value in pair}
    if given:
        return deciding <= hedged or is_in_a_crowd(case)
    return bool(values) and values[-1][:2] in hedged


def are_rivals(case: Case, sentence: str, pair: tuple[Value, Value], values: list[Value]) -> bool:
    (_, end, first), (start, last, second) = pair
    if first == second or len(mentions(case, sentence[pair[0][0] : last + 9])) > 1:
        return False
    gap = sentence[end:start]
    if ALTERNATIVE.fullmatch(gap):
        return True
    is_mixed_number = gap == " " and re.fullmatch(r"\d+/\d+|\d{3}", sentence[start:last]) and len(values) == 2
    if is_mixed_number or not re.fullmatch(r"[\s,;/|$()]{1,5}(?:and )?", gap) or gap.strip() == "(":
        return False
    # A list, and not a sentence that has a comma in it.
    around = sentence[: values[0][0]] + sentence[values[-1][1] :]
    is_bare = not re.search(r"\w", around) and len(values) == 2
    is_decimal_comma = gap == "," and len(values) == 2 and states_reference(case, f"{first}.{second}")
    return (is_bare and not is_decimal_comma) or (
        len(values) > 2 and not re.search(r"[=+*]", sentence) and " and" not in gap
    )


def is_in_a_crowd(case: Case) -> bool:
    """With no declared answer: several guesses, each marked as a guess."""
    text = conclusion(case)
    guesses = re.findall(r"(?i)\b(?:might be|may be|could be|maybe|perhaps|possibly) ([^\s,;]{1,40})", text[-400:])
    offered = {value for guess in guesses for _, _, value in values_in(case, guess)}
    in_guesses = sum(len(mentions(case, guess)) for guess in guesses)
    return len(offered) > 1 and in_guesses == len(mentions(case, text)) and not declared_answer(case)


def is_one_of_several(case: Case, sentence: str, given: list[tuple[int, int]]) -> bool:
    if any(re.search(r"(?i)\bor\b", each) for each in case.references):
        return False
    if re.search(r"(?i)\bor,? (?:simply|equivalently|rather|more|also|as|in|the|if)\b", sentence):  # another name
        return False
    if not given:  # another solution, perhaps: two formulas or lists
        is_symbolic = not re.search(r"[A-Za-z]{5}", sentence) and not re.search(r"\bOR\b|`or`", case.prompt)
        return is_symbolic and bool(re.search(r"[\d)\]]\sor\s[-\d(\[]", sentence))
    hedged = [
        re.search(r"(?i)\bor\W{1,4}$", sentence[max(start - 8, 0) : start])
        or re.match(r"(?i)\W{1,4}or\b", sentence[end:])
        for start, end in given
    ]
    # A list of labels, and not a qualifier, as in "Paris, France".
    words = re.split(r", ?", sentence.rstrip("."))
    are_offered = len(words) > 3 or set(words) <= set(re.findall(r"[\w-]+", case.prompt))
    is_list = len(set(words)) > 1 and are_offered and all(re.fullmatch(r"[a-z-]+", word) for word in words)
    return (all(hedged) and len(given) == 1) or (is_list and "," not in "".join(case.references))


def is_denied(case: Case) -> bool:
    """The reply says that its answer is not the answer."""
    wrong = r"[\W_]{0,16}(?:is|was|would be) (?:wrong|incorrect|not (?:right|correct|it|the (?:\w+ )?answer))\b"
    sentence, text = deciding_sentence(case), tidy(re.sub(r"</\w+>", " ", case.reply))
    given = mentions(case, sentence)
    negation = r"(?i)(?:\b(?:not|never|cannot be|can't be|anything but)|n't|≠|!=)[\W_]{0,3}$"
    if given and all(re.search(negation, sentence[max(start - 20, 0) : start]) for start, _ in given):
        return True
    if last := mentions(case, text)[-1:]:
        return bool(re.match(rf"(?i){wrong}", text[last[0][1] :]))
    is_short = len(values_in(case, conclusion(case))) == 1  # another solution, perhaps
    return is_short and bool(re.search(rf"(?i)^not |{wrong}\W*$", conclusion(case)[-200:]))
