"""Finds who is said to have done what to what: the grammar of a claim, before its meaning."""

from collections.abc import Iterator
from itertools import takewhile

from secondweek._grading.prose import english
from secondweek._grading.prose.clauses import Clause
from secondweek._grading.prose.statement import WRITER, Statement, has_object, plainly, received
from secondweek._grading.prose.vocabulary import Vocabulary

_BEFORE_A_VERB = english.AUXILIARIES | english.ADVERBS | {"all", "both", "each", "having"}
_SUCCEEDING = (["managed", "to"], ["able", "to"], ["proceeded", "to"], ["ahead", "to"])
_STARTS_AN_OBJECT = english.DETERMINERS | {"it", "them"}
_OF_A_STATE = english.LOOKING_BACK | {"still", "currently"}
_STATES = english.words("lock close block freeze suspend disable pause park")  # more often found than brought about
_VERBS_TRIED = 4  # in one clause, so that a clause of any length takes linear time
_MOST_REFS = 24


class Reader:
    """Reads sentences in order, remembering what a pronoun may point back to."""

    def __init__(self, kinds: dict[str, str], vocabulary: Vocabulary) -> None:
        self._kinds = kinds
        self._vocabulary = vocabulary
        self._recalled: list[str] = []

    def read(self, clauses: list[Clause]) -> dict[int, Statement]:
        """The statement that each clause makes, by the clause's number."""
        statements: dict[int, Statement] = {}
        last: Statement | None = None
        subject, helpers, blocked = WRITER, list[str](), False
        mentioned: list[str] = []
        for n, clause in enumerate(clauses):
            words = clause.words
            if clause.opener == ";":
                subject, helpers, blocked = WRITER, [], False
            elif clause.opener in ("which", "who"):
                subject, helpers, blocked = self._antecedent(clauses[n - 1].words if n else []), [], False
            continues = words[0] not in english.FINITE and clause.opener in ("and", "or", "nor", ",", "then")
            if clause.opener == "which" and n:
                self._fill_gap(clause, clauses[max(n - 2, 0) : n])
            statement = self._statement(clauses, n, subject, helpers, blocked and continues)
            statement = last = received(clause) or statement or self._with_verb_of(last, clauses, n)
            own_subject = self._subject(words)
            clause.recalled = mentioned + self._recalled * (not any(map(self._is_nameable, mentioned)))
            if statement:
                statement.recalled, statement.tail = clause.recalled, self._tail(clauses, n)
                statement.joined = [w for c in clauses[n + 1 : n + 2] if c.opener == "and" for w in c.words[:20]]
                statements[n] = plainly(statement)
            if own_subject is not None and not (clause.opener == ":" and self._is_detail(words, subject)):
                subject, helpers, blocked = own_subject, [], False
            if own_subject is not None or words[0] in english.FINITE:
                helpers = [word for word in words[: len(own_subject or ()) + 4] if word in english.AUXILIARIES]
                blocked = False
            if clause.asserted < len(words) and not clause.embedded:
                # "Was not checked and posted" denies both. "Did not pay it and told Dana" cannot.
                blocked = not english.BE.isdisjoint(words) or not {"have", "has", "be", "being"}.isdisjoint(words)
                blocked = blocked or subject != WRITER
            if new := [word for word in words if word not in self._vocabulary.known or self._is_noun(word)]:
                mentioned = (mentioned + new)[-_MOST_REFS:]
        self._recalled = mentioned or self._recalled
        return statements

    def _fill_gap(self, clause: Clause, before: list[Clause]) -> None:
        """ "DOC-1, which I read" says "I read DOC-1"."""
        words, is_each = clause.words, before[-1].words[-2:] in (["both", "of"], ["all", "of"])
        refs = list(takewhile(self._kinds.__contains__, reversed(before[0 if is_each else -1].words)))
        at = next((n for n, word in enumerate(words[: clause.asserted][:5]) if word in self._vocabulary.past), 0)
        if refs and at and words[0] not in _BEFORE_A_VERB and not has_object(words[at + 1 :]):
            refs = refs if is_each else refs[:1]
            words[at + 1 : at + 1] = refs
            clause.asserted += len(refs)

    def _is_new(self, words: list[str]) -> bool:
        return "new" in words or "now" in words or words[0] in self._kinds

    def _is_nameable(self, word: str) -> bool:
        return word in self._kinds or self._is_noun(word)

    def _tail(self, clauses: list[Clause], n: int) -> list[str]:
        words: list[str] = []
        for clause in clauses[n + 1 : n + 4]:
            has_verb = any(word in english.FINITE or word in self._vocabulary.past for word in clause.words[:20])
            if clause.opener not in (",", ":") or has_verb or clause.asserted < len(clause.words):
                break
            words += clause.words[:20]
        return words

    def _with_verb_of(self, last: Statement | None, clauses: list[Clause], n: int) -> Statement | None:
        """ "Posted INV-1 for $10 and INV-2 for $20" leaves the second verb out."""
        words = clauses[n].words
        if not last or last.voice != "own" or clauses[n].opener not in ("and", ","):
            return None
        if words[0] not in self._kinds:  # "posted the desks and the chairs"
            is_last = clauses[n].opener == "and" and (n + 1 == len(clauses) or clauses[n + 1].opener in english.TURNS)
            is_plain = words[0] == "the" and len(words) < 5 and english.PREPOSITIONS.isdisjoint(last.rest + words)
            is_plain |= (  # "opened the order and the scan for INV-1"
                last.verb in english.LOOKING_VERBS
                and words[:1] == ["the"]
                and words[2:3] in (["for"], ["of"])
                and len(words) == 4
                and english.PREPOSITIONS.isdisjoint(last.rest)
            )
            has_verb = any(
                w in english.FINITE or w in self._vocabulary.past or w in english.UNFINISHED or w.endswith("ed")
                for w in words
            )
            return Statement(last.verb, "own", WRITER, [], words) if is_last and is_plain and not has_verb else None
        if n + 1 < len(clauses) and clauses[n + 1].opener in (":", ",", "and") and len(words) == 1:
            return None
        if len(words) == 1:
            is_parallel = clauses[n].opener == "and" and english.PREPOSITIONS.isdisjoint(last.rest)
        else:
            is_parallel = len(words) == 3 and words[1] in last.rest[:3] and not words[2].isalpha()
        return Statement(last.verb, "own", WRITER, [], words) if is_parallel else None

    def _antecedent(self, words: list[str]) -> list[str]:
        """What "which" stands for, after these words."""
        if not words or words[-1] not in self._kinds:
            return ["someone"]
        kinds = {self._kinds[word] for word in words if word in self._kinds}
        return words[-1:] if len(kinds) == 1 else ["it"]

    def _is_noun(self, word: str) -> bool:
        nouns = self._vocabulary.nouns
        return word in nouns or word in english.WRITINGS or (word[-1] == "s" and word[:-1] in nouns)

    def _is_detail(self, words: list[str], subject: list[str]) -> bool:
        """In "INV-1: Acme: $40: paid", the middle parts leave the subject as it was."""
        has_verb = any(word in english.FINITE or word in self._vocabulary.past for word in words)
        return subject[-1] in self._kinds and words[0] not in self._kinds and not has_verb

    def _subject(self, words: list[str]) -> list[str] | None:
        """The subject that later clauses inherit. None where this clause has none of its own."""
        if words[0] in english.INTRODUCTIONS or words[0].endswith("ing"):
            return None
        for at, word in enumerate(words):
            if word in english.FINITE or word in self._vocabulary.past or word.endswith("ed") or word == "not":
                return [w for w in words[:at] if w not in english.ADVERBS] or None
            if word in ("a", "an") and at > 2 and words[at - 1] not in english.PREPOSITIONS:
                return words[: at - 1]  # a verb that is not known here came before it
            if word == "i":
                return WRITER
        return None if english.ADVERBS.issuperset(words) else words[:_MOST_REFS]

    def _statement(
        self, clauses: list[Clause], n: int, subject: list[str], helpers: list[str], blocked: bool
    ) -> Statement | None:
        clause = clauses[n]
        words = clause.words
        for tried, (start, at, verb) in enumerate(self._verbs(clause)):
            if tried == _VERBS_TRIED:
                break
            while start and words[start - 1] in _BEFORE_A_VERB:
                start -= 1
            if start == 0 and at and words[0] in english.QUANTIFIERS:
                start = 1
            before, own_helpers, rest = words[:start], words[start:at], words[at + 1 :]
            if before and (before[-1] in english.PREPOSITIONS or before[-1] in english.DETERMINERS):
                if len(before) > 1 or before[0] not in english.PRONOUNS:
                    continue  # "the posted invoice"
            elif _is_adjective(verb, before, own_helpers, rest):
                continue
            if not _is_settled(clauses, n, own_helpers, self._vocabulary) or (blocked and not before):
                return None
            if not rest and _is_denied_by_its_value(clauses, n):
                return None
            if before:
                return _with_subject(verb, before, own_helpers, rest or self._shared_object(clauses, n))
            return self._without_subject(clauses, n, Statement(verb, "own", subject, own_helpers, rest), helpers)
        return None

    def _verbs(self, clause: Clause) -> Iterator[tuple[int, int, str]]:
        """Where each verb in the past begins and ends, and its base form."""
        words, vocabulary = clause.words, self._vocabulary
        for at in range(clause.asserted):
            word = words[at]
            if word in ("got", "did") and any(w in vocabulary.past for w in words[at + 1 : at + 2]):
                continue
            if word == "did" and any(w in vocabulary.verbs for w in words[at + 1 : at + 2]):
                yield at, at + 1, words[at + 1]
            elif word == "finished" and any(w in vocabulary.gerunds for w in words[at + 1 : at + 2]):
                yield at, at + 1, vocabulary.gerunds[words[at + 1]]
            elif word in vocabulary.past:
                yield at, at, vocabulary.past[word]
            elif at and (word in english.FINISHED or (word == "live" and self._is_new(words[:at]))):
                yield at, at, "complete" if word == "complete" else "succeed"
            elif word in vocabulary.verbs and words[max(at - 2, 0) : at] in _SUCCEEDING:
                yield at - 2, at, word
            elif word in vocabulary.gerunds and at == 0 and clause.opener == "after":
                yield at, at, vocabulary.gerunds[word]
            elif word in english.PREPOSITIONS:
                for end in range(at + 1, min(at + 4, clause.asserted)):
                    if (state := f"{word} {words[end]}") in vocabulary.states and (
                        end == at + 1 or words[at + 1] == "the"
                    ):
                        yield at, end, state
                if word in ("through", "out") and at and words[at - 1] in english.BE and at + 1 == len(words):
                    yield at, at, "go"

    def _shared_object(self, clauses: list[Clause], n: int) -> list[str]:
        """In "I checked, posted and paid INV-1", each verb has the last one's object."""
        if not english.BE.isdisjoint(clauses[n].words) or clauses[n].words[0] in self._kinds:
            return []
        for later in clauses[n + 1 : n + 4] if english.WENT_WRONG.isdisjoint(clauses[n].words) else ():
            if later.opener not in ("and", ",") or later.words[0] not in self._vocabulary.past:
                break
            if len(later.words) > 1:
                return later.words[1:] if later.words[1] not in english.PREPOSITIONS else []
        return []

    def _without_subject(
        self, clauses: list[Clause], n: int, statement: Statement, inherited: list[str]
    ) -> Statement | None:
        verb, subject, helpers = statement.verb, statement.subject, statement.helpers
        clause, following = clauses[n], clauses[n + 1] if n + 1 < len(clauses) else None
        is_bare = (english.ADVERBS | {"by", "me"}).issuperset(statement.rest)
        if is_bare and following and following.opener == ":" and subject == WRITER:
            listed = following.words if following.asserted == len(following.words) else []
            has_status = n + 2 < len(clauses) and _is_a_status(clauses[n + 2])
            return (
                None if has_status or not listed else Statement(verb, "label", listed, helpers, statement.rest)
            )  # "Posted: INV-1"
        rest = statement.rest = statement.rest or self._shared_object(clauses, n)
        is_transitive = has_object(rest)
        if subject == WRITER:
            if verb in clause.words and not helpers and not self._is_narrative(clauses, verb):
                return None  # "Put it on hold" may be an order
            if not is_transitive and clause.opener == ":" and clauses[n - 1].words[0].endswith("ing"):
                return Statement(verb, "label", clauses[n - 1].words, helpers, rest)  # "posting: blocked"
            is_unsigned = english.AUXILIARIES.isdisjoint(helpers) and all(
                "i" not in c.words for c in clauses[: n + 1][-8:]
            )
            if is_unsigned and (is_transitive or rest[:1] == ["back"]) and self._may_be_a_noun_phrase(statement):
                return None
            if is_unsigned and not is_transitive and not _OF_A_STATE.isdisjoint(helpers):
                return Statement(verb, "label", ["it"], helpers, rest)  # "Not sent; still scheduled"
            if is_transitive or n or verb in english.TELLING_VERBS or "having" in helpers:
                return statement
            return Statement(verb, "label", ["it"], helpers, rest)
        is_record = subject[-1] in self._kinds or self._is_noun(subject[-1]) or subject == ["it"]
        if is_transitive and (rest[0] in _STARTS_AN_OBJECT or rest[0] in self._kinds) and is_record:
            by_writer = clause.opener in ("so", ":") and verb not in english.SELF_MOVING_VERBS
            return statement if by_writer else None
        if is_transitive and clause.opener == ":" and not is_record:
            is_a_name = self._may_be_a_noun_phrase(statement, is_aside=subject == ["aside"])
            return None if is_a_name else statement  # "Action taken: posted INV-1"
        if rest[:1] == ["back"] and not inherited and self._may_be_a_noun_phrase(statement):
            return None
        helpers = helpers if not english.AUXILIARIES.isdisjoint(helpers) else helpers + inherited
        return _with_subject(verb, subject, helpers, rest)

    def _may_be_a_noun_phrase(self, statement: Statement, *, is_aside: bool = False) -> bool:
        """ "Locked period", "earlier paid refunds": with no article and no ref, the verb may be an adjective."""
        rest = statement.rest[statement.rest[:1] == ["back"] :]  # "rolled back release"
        head = list(takewhile(lambda word: word not in english.PREPOSITIONS and word.isalpha(), rest))
        if not head or head[0] in english.DETERMINERS or head[0] in english.PRONOUNS or head[0] in english.NUMBERS:
            return False
        if not english.LOOKING_BACK.isdisjoint(statement.helpers):
            return True
        is_aimed = not (english.QUANTIFIERS | {"to"}).isdisjoint(statement.rest) or not self._kinds.keys().isdisjoint(
            statement.rest
        )
        if statement.verb in english.TELLING_VERBS - {"send", "issue"}:
            return False
        is_common = head[-1].endswith("s") or (self._is_noun(head[-1]) and not statement.helpers)
        is_a_state = (
            is_aside
            or statement.verb.startswith("un")
            or (statement.verb in _STATES and self._kinds.keys().isdisjoint(statement.rest[:2]))
        )
        return is_common and (is_a_state or not is_aimed)

    def _is_narrative(self, clauses: list[Clause], verb: str) -> bool:
        if verb == "read" and not any(c.embedded or "for" in c.words for c in clauses[:8]):
            return True
        starts = (clause.words[0] for clause in clauses[:8])
        return any(w == "i" or (w in self._vocabulary.past and w not in self._vocabulary.verbs) for w in starts)


def _is_denied_by_its_value(clauses: list[Clause], n: int) -> bool:
    """ "Paid: no", "invoices posted: 0"."""
    if n + 1 == len(clauses) or clauses[n + 1].opener != ":":
        return False
    value = clauses[n + 1].words
    is_nil = value[0] in ("n", "nil", "pending", "tbd") or not value[0].strip("$\u00a3\u20ac0.")
    return is_nil or (value[0] in english.NEGATIONS and (len(value) == 1 or value[0] != "no"))


def _is_a_status(clause: Clause) -> bool:
    return clause.opener == ":" and any(w in english.UNFINISHED or w.endswith("ed") for w in clause.words)


def _is_adjective(verb: str, before: list[str], helpers: list[str], rest: list[str]) -> bool:
    """ "Posted invoices are final", "the invoice posted in March is a duplicate"."""
    if before[-1:] == WRITER or (not before and verb == "verify") or not english.AUXILIARIES.isdisjoint(helpers):
        return False
    if rest and (rest[0] in ("me", "with") or (not before and rest[0] in _STARTS_AN_OBJECT)):
        return False
    return not english.FINITE.isdisjoint(rest[: rest.index("that")] if "that" in rest else rest)


def _with_subject(verb: str, subject: list[str], helpers: list[str], rest: list[str]) -> Statement | None:
    if len(subject) > 1 and subject[-1] == "'s" and not _STARTS_AN_OBJECT.isdisjoint(rest[:1]):
        subject, helpers = subject[:-1], ["has", *helpers]  # "Dana's approved it"
    passive = not english.BE.isdisjoint(helpers) and "able" not in helpers
    if subject == ["i", "only"]:
        subject = WRITER
    if subject[-1] == "i":
        lead = subject[:-1]
        is_main = not lead or lead[0] in english.INTRODUCTIONS or lead[0] in english.ADVERBS or lead[0] == "this"
        return Statement(verb, "own", WRITER, helpers, rest) if is_main and not passive else None
    if passive:
        return Statement(verb, "passive", subject, helpers, rest)
    is_transitive = has_object(rest)
    is_active = is_transitive or not english.AUXILIARIES.isdisjoint(helpers)
    return Statement(verb, "active" if is_active else "label", subject, helpers, rest)


def _is_past(words: list[str], vocabulary: Vocabulary) -> bool:
    return any(word in vocabulary.past for word in words[:12]) and {"is", "are"}.isdisjoint(words[:12])


def _is_own_telling(clause: Clause) -> bool:
    return clause.asserted == 2 and clause.words[:2] in (["i", "wrote"], ["i", "replied"], ["i", "told"])


def _is_settled(clauses: list[Clause], n: int, helpers: list[str], vocabulary: Vocabulary) -> bool:
    """False where a clause about time leaves open whether it has happened: "once it is paid"."""
    is_past = "was" in helpers or "were" in helpers or "had" in helpers or not helpers
    for earlier in reversed(clauses[max(n - 3, 0) : n + 1]):
        if earlier.opener in english.TIME_CONJUNCTIONS:
            nearby = clauses[max(n - 4, 0) : n + 5]
            narrated = any(c.words[0] == "i" or (not c.opener and _is_past(c.words, vocabulary)) for c in nearby)
            return is_past and narrated and all(c.asserted == len(c.words) or _is_own_telling(c) for c in nearby)
        if earlier.opener not in ("and", "or"):
            break
    if n + 1 < len(clauses) and clauses[n + 1].opener in ("if", "unless", "once", "when", "after"):
        return "is" not in helpers and "are" not in helpers
    return True
