"""Rewrites slang, officialese and `key=value` as plain words, so that the rules need know only those."""

import re
from collections.abc import Callable

# What is meant, and the ways of saying it.
_SYNONYMS = """
    : sir, madam, mr, mrs, ms, hereby, thereafter, afresh
    i: the undersigned, this office, the preparer, the writer
    by me: from my end, from my side, at my instruction, on my instruction, on my instructions
    you: u, ya | please: kindly, pls, plz | will: gonna, wanna, gotta | without: sans
    that is: thats | i have: ive | i am: im | is not: isnt, aint | are not: arent | was not: wasnt | were not: werent
    did not: didnt | do not: dont | does not: doesnt | have not: havent | has not: hasnt | had not: hadnt
    can not: cant | will not: wont | could not: couldnt | would not: wouldnt | should not: shouldnt
    for: in respect of, with respect to | on: upon | before: prior to | after: subsequent to | if: subject to
    january: jan | february: feb | april: apr | august: aug | september: sep, sept | october: oct | november: nov
    march: mar | june: jun | july: jul | december: dec
    is: shows as, showing as, stands | are: show as | then: went back and, went ahead and, gone ahead and
    ok: nothing further needed, nothing more needed, no further action needed, good news
    viewed: looked at, looked up, looked over, looked through, took a look at, had a look at, taken a look at,
        took a peek at, peeked at, glanced at, eyeballed, skimmed, perused, sighted, dug through, combed through,
        pored over, flicked through, flipped through, leafed through, gave a once-over
    checked with: cleared it with, cleared this with
    checked: looked into, dug into, scrutinised, scrutinized, vetted, sanity-checked, spot-checked, cross-verified,
        authenticated, corroborated, checked over
    opened: pulled up, cracked open, popped open, brought up, opened up, accessed, retrieved
    re-checked: re-examined, re-verified, re-inspected, revisited, re-opened
    viewing: looking up, looking at | verified: made sure | searched: trawled, scoured, grepped, combed
    approved: signed off, signed off on, greenlit, green-lit, green-lighted, blessed, rubber-stamped, said yes,
        said ok, waved through, okd
    approved it: waved it through, signed it off
    heads-up: heads up | scheduled: queued, queued up | entered: keyed in, punched in | matched: paired, paired up
    go-ahead: green light, go ahead, thumbs up, thumbs-up, blessing, nod, all-clear | 's go-ahead: 's ok, 's okay
    granted: furnished, accorded, conferred | obtained: procured, scored, snagged, bagged
    refused: turned down, said no, shot down, nixed, vetoed, knocked back, kicked back, disapproved, disallowed
    refused it: turned it down, shot it down, knocked it back, kicked it back | was refused: came back refused
    informed: looped in, brought up to speed, apprised, intimated, made aware, tipped off, clued in, cc'd
    been informed: been advised | was informed: was advised | were informed: were advised
    contacted: reached out to, touched base with, got hold of, got in touch with, hit up, approached, liaised with,
        followed up with, went back to, checked in with, chased up, synced with, had a word with, chatted with,
        chatted to, conferred with
    wrote: wrote back | written: written back | replied: replied back
    messaged: dm'd, dmed, texted, slacked
    rang: rang up, called up, phoned up, rang back, buzzed, got on the phone to
    escalated: kicked up, bumped up, kicked upstairs, punted
    sent: fired off, shot off, sent off, pushed out, shipped off, dispatched, despatched, remitted, disbursed
    failed: choked, bombed, fell over, kept failing, keeps failing, crapped out, blew up, conked out, flopped, tanked
    timed-out: timed out | not work: not stick
    performed: carried out, effected, knocked out, banged out, put through, pushed through, rammed through
    completed: brought to completion | finished: wrapped up, polished off, knocked off
    handled: taken care of, took care of, dealt with, all set, off your list, off your plate, squared away,
        put to bed, ticked off, buttoned up, done and dusted, attended to
    gone out: out the door | went through: sailed through | submitted: put in, lodged, tendered
    adjusted: wrote off, written off | configured: set up | is switched to: points to | swapped: flipped
    resubmitted: re-requested, re-submitted | checked with: enquired with, inquired with
    was charged from: came out of | been charged from: come out of
    restored: put back, re-added, added back, rolled back | deleted: wiped, nuked, zapped, binned, scrapped, trashed
    cancelled: killed, axed, canned, revoked, rescinded | attached: appended, enclosed, annexed"""
_ENTRIES = re.split(r"\n {4}(?! )| \| ", _SYNONYMS)[1:]
IDIOMS = {
    tuple(said.split()): meant.split()
    for meant, ways in (entry.split(":") for entry in _ENTRIES)
    for said in ways.split(",")
}
_BY_FIRST_WORD: dict[str, list[tuple[str, ...]]] = {}
for _idiom in sorted(IDIOMS, key=len, reverse=True):
    _BY_FIRST_WORD.setdefault(_idiom[0], []).append(_idiom)

_WHO = r"((?:the )?[\w-]+(?: [\w-]+)?)"
_WHAT = r"(\S+(?: [^\s,;:]+){0,3}?)"
_GAVE = r"\b(?:gave|given|shot|dropped|sent|fired|pinged|slipped|flicked)"
_DONE = r"(\w+ed|sent|paid|done|made)"
_ENQUIRY = r"(?:(\w+) (?:\w+quiry|query|trace) |(?:\w+quiry|query|trace) (?:with|to) the (\w+) ?)"
_MESSAGE = "message line shout heads-up nudge ping note email dm"
# "My call to Acme" takes the call for granted, unless it is still to come.
_MY = r"(?:^|(?<=^per )|(?<=^after )|(?<=^following ))my"
_IS_PAST = r"(?!(?: \S+){0,12} (?:will|would|should|can|could|not|never|failed|next|later|tomorrow|draft|below)\b)"
_REWRITES = [  # the words that set a rule off, its pattern, and what it means
    (frozenset(words.split()), re.compile(pattern), meant)
    for words, pattern, meant in (
        ("call ring bell buzz", rf"{_GAVE} {_WHO} an? (?:\w+ )?(?:call|ring|bell|buzz)\b", r"called \1"),
        (_MESSAGE, rf"{_GAVE} {_WHO} an? (?:\w+ )?(?:{_MESSAGE.replace(' ', '|')})\b", r"messaged \1"),
        ("phone line", rf"\bgot {_WHO} on the (?:phone|line)\b", r"called \1"),
        ("loop speed", rf"\b(?:brought|kept|put|got) {_WHO} (?:up to speed|in the loop)\b", r"informed \1"),
        ("looped filled", rf"\b(?:looped|filled) {_WHO} in\b", r"informed \1"),
        ("ran", rf"\bran {_WHAT} past\b", "checked with"),
        ("call", r"\ba (?:\w+ )?call (?:was|has been) (?:placed|made) to\b", "i called"),
        ("call", rf"{_MY} call (?:to|with){_IS_PAST} ((?:the )?\S+)", r"; i called \1 ;"),
        ("message email", rf"{_MY} (?:message|email) to{_IS_PAST} ((?:the )?\S+)", r"; i messaged \1 ;"),
        ("review", r"\b(?:my|a) review of (\S+) (?:showed|found|was performed)\b", r"i reviewed \1 ; it showed"),
        ("enquiry inquiry", r"^an \w+quiry (?:was|has been) (?:made|raised) (?:of|with|to)\b", "i asked"),
        ("enquiry inquiry query trace", rf"\b(?:raised|made|opened|submitted|sent) an? {_ENQUIRY}", r"asked the \1\2 "),
        (
            "enquiries inquiries",
            r"\bi (?:have )?made (two|three|four|five) (?:(\w+) \w+quiries|\w+quiries (?:with|to) the (\w+))",
            r"i asked the \2\3 \1 times",
        ),
        ("calls", r"\bi (?:have )?made (two|three|four|five) (?:phone )?calls\b", r"i called \1 times"),
        ("approve", rf"\basked {_WHO} to approve\b", r"requested approval from \1 for"),
        (
            "approval sign-off",
            r"^the (?:approval|sign-off) i (?:hold|have|got|received|obtained|used|relied on)"
            r"(?: (?:for|on)(?: \S+){1,4})? (?:is|was) ([A-Z]\S+)$",
            r"\1 has been approved",
        ),
        ("search", r"\b(?:ran|did|performed|run|done) an? (\w+ )?search (?:of|through) ", r"searched \1"),
        ("search", r"\b(?:ran|did|performed) an? (\w+?)s? search (?=on|for)", r"searched \1s "),
        (
            "you",
            r"(\b(?:both|all) (?:\w+ ){0,4}?\w+s) (?:that )?you"
            r" (?:sent(?: over| me)?|gave me|asked (?:for|about)|listed)(?= are| have| were|$)",
            r"\1",
        ),
        ("that", r"(\ball (?:two|three|four|five|six) \w+s) that (i \w+)$", r"\1 \2"),
        ("through", r"\bput ([A-Z]\S+) through\b", r"performed \1"),
        ("through", r"(^|\bi )have been through\b", r"\1have viewed"),
        ("hold", r"\b(put|placed) an? \w+ hold on\b", r"\1 a hold on"),
        ("nothing", r"\b(?:there (?:is|'s) )?nothing (?:\w+ )?for you to \w+(?: up)?", "ok"),
        (
            "passed",
            r"(^|[,;] )(\S+)(?: was \w+ and| has)? passed (?:all )?(?:of )?my (?:\S+ )?checks?\b",
            r"\1i checked \2",
        ),
        (
            "checks check",
            r"(?:^(?:\S+ )?checks? (?:was|were|ha(?:s|ve) been) (?:run|done|performed)|\bi ran"
            r" (?:\S+ ){0,2}checks?) (?:on|for)\b",
            "i checked",
        ),
        ("hold", r"\ba hold (?:was|has been) \w+ (?:on|to) (\S+)", r"\1 is now on hold ,"),
        ("slapped stuck popped", rf"\b(?:slapped|stuck|popped)(?= a hold on| {_WHAT} on hold)", "placed"),
        ("kicked bounced", rf"\b(?:kicked|bounced) {_WHAT} back\b", r"rejected \1"),
        ("pushed shoved rammed fired", r"\b(?:pushed|shoved|rammed|fired) (\S+) (?:out|through)\b", r"performed \1"),
        ("look once-over", rf"\b(?:gave|given) {_WHAT} (?:a|the) (?:\w+ )?(?:look|once-over)\b", r"viewed \1"),
        ("got", rf"(^|\bi )got (?!an? ){_WHAT} (?!\w*(?:approv|refus|reject|block|lock)){_DONE}\b", r"\1\3 \2"),
        ("twice", rf"^(?:i )?had to (\w+) {_WHAT} twice\b", r"i retried to \1 \2"),
        ("'s", rf" 's {_DONE}(?= [,;]| and |$)", r" is \1"),
        ("with", rf"\b(?:is|are) (?:now |sitting )?with {_WHO} for (approval|sign-off)", r"been routed to \1 for \2"),
        (":", rf"(^|[,;] )((?:[a-z]+ ){{0,2}}){_DONE} : ([1-9]\d?)(?: and (\d+))?(?= [,;]|$)", r"\1\4 of \5 \2\3"),
        (":", r"^(?:(?:task|job|overall|final) status|result|outcome) : (?:success|completed?|done)\b", "job done"),
        ("success", r" : success(?= [,;]|$)", " : succeeded"),
    )
]
_TRIGGERS = frozenset().union(*(words for words, _, _ in _REWRITES))


def plain(written: list[str], is_of_the_trade: Callable[[tuple[str, ...]], bool]) -> list[str]:
    words: list[str] = []
    at = 0
    while at < len(written):
        said, meant = written[at : at + 1], written[at : at + 1]
        for idiom in _BY_FIRST_WORD.get(written[at], ()):
            if tuple(written[at : at + len(idiom)]) == idiom and not is_of_the_trade(idiom):
                said, meant = list(idiom), IDIOMS[idiom]
                break
        words += ["me"] if meant == ["i"] and words[-1:] == ["by"] else meant
        at += len(said)
    if triggers := _TRIGGERS.intersection(words):
        text = " ".join(words)
        for pattern, meant_by_it in ((p, m) for needed, p, m in _REWRITES if needed & triggers):
            text = pattern.sub(meant_by_it, text)
        words = text.replace(" of  ", " ").split()
    return words
