"""A judge that needs no key: it learns from the other pairs, and is never tested on what it has learned from."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from secondweek._analysis.realism import Cue
from secondweek._measure.estimates import Floats
from secondweek._realism.alike import Transcript

Pairs = Sequence[tuple[Transcript, Transcript]]  # ours, then the real one
Features = Callable[[Transcript], set[str]]

_FOLDS = 10
_NEAR_COPY, _MOST_NEAR_COPIES = 0.6, 3
_CUES, _CUE_GAP = 10, 0.3
_VERBS = {"user": "the user says", "agent": "the agent says", "call": "a call has", "result": "a result has"}


def style(transcript: Transcript) -> set[str]:
    """Each is worded as the cue that it would be."""
    found: set[str] = set()
    for speaker, text in transcript.lines:
        words = _words(text)
        phrases = words + [" ".join(two) for two in zip(words, words[1:], strict=False)]  # noqa: RUF007
        found.update(f"{_VERBS[speaker]} \u201c{phrase}\u201d" for phrase in phrases)
    counts = Counter(speaker for speaker, _ in transcript.lines)
    found.update(
        f"{speaker} lines: {least} or more" for speaker in counts for least in (2, 4, 8) if counts[speaker] >= least
    )
    return found


def topic(pairs: Pairs) -> Features:
    """The words of the opening request, and of those only the ones that the tools use too, which leaves out manner."""
    traffic = (text for pair in pairs for each in pair for text in each.said_by("call", "result"))
    of_the_trade = {word for text in traffic for word in _words(text)}

    def features(transcript: Transcript) -> set[str]:
        words = set(_words(" ".join(transcript.said_by("user")[:1]))).difference(ENGLISH_STOP_WORDS, ["id", "number"])
        return words & of_the_trade if of_the_trade else words

    return features


def wins(pairs: Pairs, features: Features = style) -> Floats:
    """For each pair: 1 if ours is taken for the real one, and a half for a tie. Each is scored alone, in no order."""
    transcripts = [each for pair in pairs for each in pair]
    found = [features(each) | {""} for each in transcripts]
    matrix = TfidfVectorizer(analyzer=sorted, binary=True).fit_transform(found)
    is_real = np.arange(len(transcripts)) % 2 == 1
    groups = {group: index % _FOLDS for index, group in enumerate(dict.fromkeys(ours.group for ours, _ in pairs))}
    fold = np.repeat([groups[ours.group] for ours, _ in pairs], 2)
    near = _near_copies(transcripts)
    realness = np.zeros(len(transcripts))
    for tested in (fold == number for number in np.unique(fold)):
        choices = (~tested & ~near[tested].any(axis=0), ~tested)
        if (known := next((c for c in choices if 0 < is_real[c].sum() < c.sum()), None)) is not None:
            model = LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0)
            realness[tested] = model.fit(matrix[known], is_real[known]).decision_function(matrix[tested])
    result: Floats = (1 + np.sign(np.round(realness[::2] - realness[1::2], 9))) / 2
    return result


def _near_copies(transcripts: Sequence[Transcript]) -> np.ndarray:
    """A task made from a log repeats its customer's words. Learning the one would mislead about the other."""
    said = [{*_words(" ".join(each.said_by("user"))), ""} for each in transcripts]
    matrix = TfidfVectorizer(analyzer=sorted, binary=True).fit_transform(said)
    likeness = (matrix @ matrix.T).toarray()
    np.fill_diagonal(likeness, 0)
    nearest = np.sort(likeness, axis=1)[:, -min(_MOST_NEAR_COPIES + 1, len(likeness)), None]
    return np.asarray((likeness >= _NEAR_COPY) & (likeness > nearest))


def cues(pairs: Pairs, features: Features = style) -> list[Cue]:
    """What is much more common on one side. Of several that mark the same transcripts, the longest stands for all."""
    vectorizer = CountVectorizer(analyzer=sorted, binary=True)
    has = vectorizer.fit_transform([features(each) | {""} for pair in pairs for each in pair]).tocsc()
    ours, real = (np.asarray(has[side::2].sum(axis=0)).ravel() / len(pairs) for side in (0, 1))
    names, gaps = vectorizer.get_feature_names_out(), np.abs(ours - real)
    beyond_chance = max(_CUE_GAP, 2.7 / len(pairs) ** 0.5)  # nearly four standard errors, as there are thousands
    distinct: dict[bytes, Cue] = {}
    for index in sorted(np.flatnonzero(gaps >= beyond_chance), key=lambda at: (-gaps[at], -len(names[at]))):
        distinct.setdefault(has[:, index].indices.tobytes(), Cue(names[index], float(ours[index]), float(real[index])))
    sides = ([cue for cue in distinct.values() if (cue.ours > (cue.real or 0)) == is_ours] for is_ours in (True, False))
    return [cue for side in sides for cue in side[: _CUES // 2]]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
