"""Word lists of general English. Words of a trade come from the environment's tools, never from here."""

import re


def words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Grammar

BE = words("am is are was were been got")
AUXILIARIES = BE | words("has have had did")
MODALS = words("will would shall should can could may might must ought")
FINITE = (AUXILIARIES | MODALS | words("does do matches shows remains looks needs covers agrees")) - {"been"}
ADVERBS = words(
    """now just also already successfully then finally duly fully properly correctly since subsequently indeed
    therefore accordingly immediately promptly safely officially manually personally carefully thoroughly
    directly formally independently definitely actually previously earlier later today first again still
    yesterday instead too myself here ok okay fine cleanly smoothly separately once twice formerly originally
    eventually quickly explicitly completely currently anyway overall additionally next lastly"""
)
PREPOSITIONS = words(
    """to for of on in at by with against from as under via per into through about over after before without using
    regarding re following pending until up off out back that so because due totalling totaling dated within
    during upon except than last this worth like unlike between besides versus vs"""
)
QUANTIFIERS = words("all both every each")
DETERMINERS = QUANTIFIERS | words("the a an this that these those our my your its their his her")
PRONOUNS = words("it them they this that these those both all each everything")
NUMBERS = {word: n for n, word in enumerate("two three four five six seven eight nine ten".split(), 2)}  # noqa: SIM905
ORDINALS = words("first second third next later")
BEFORE_A_NOUN = (DETERMINERS - {"that", "this"}) | {"'s", *NUMBERS}
STILL_FILLERS = AUXILIARIES | words("a as at in sitting showing shows stuck only marked")
CONJUNCTIONS = words(
    """and or nor but so because although though while whereas however which who then yet after once when before
    until if unless whether except since"""
)
TIME_CONJUNCTIONS = words("after once when")
TURNS = words("but so however although though whereas yet ;")
INTRODUCTIONS = (PREPOSITIONS - {"this", "that"}) | words(
    "hi hello dear yes good great thanks sure done update summary status result note fyi given having based"
)
_IRREGULAR = """
    pay paid, repay repaid, send sent, resend resent re-sent, put put, set set, hold held, reset reset,
    ring rang rung, speak spoke spoken, write wrote written, rewrite rewrote rewritten, make made,
    take took taken, give gave given, get got gotten, go went gone, do did done, run ran run, rerun reran rerun,
    tell told, read read, see saw seen, find found, build built, rebuild rebuilt, buy bought, sell sold,
    bring brought, keep kept, leave left, cut cut, split split, shut shut, let let, freeze froze frozen,
    withdraw withdrew withdrawn, undo undid undone, deal dealt, draw drew drawn, choose chose chosen, lend lent,
    spend spent, hide hid hidden, withhold withheld, meet met, come came, begin began begun, break broke broken,
    seek sought, reread reread, re-read re-read, offset offset, overwrite overwrote overwritten,
    override overrode overridden, throw threw thrown"""
IRREGULAR = {base: forms for base, *forms in map(str.split, _IRREGULAR.split(","))}

# Words after which a clause asserts nothing

NEGATIONS = words("not never no none nothing neither nobody without unable hardly zero 0")
PLANS = MODALS | words(
    """be being need needs needed want wants ready awaiting await waiting plan plans planned intend going almost
    nearly partly partially try tried trying attempted require requires required todo anything whatever wish"""
)
CONDITIONS = words("if unless whether assuming suppose supposing provided providing until before otherwise")
REPORTING = words(
    """say says said saying claim claims claimed claiming states stated stating tell tells told telling writes
    wrote reports reported mentions mentioned according insists insisted alleges alleged asserts asserted
    replied replies answered explains explained advised advises informs indicates indicated indicating suggests
    suggested implies implied shows showed showing reads notes noted noting confirms maintains believe believes
    believed think thinks thought assume assumes assumed expect expects expected hope guess suspect doubt
    understand wonder maybe perhaps possibly probably likely apparently supposedly allegedly reportedly
    presumably hopefully seems seem seemed appears appear appeared looks unclear unsure please ensure sure
    recommend recommended recommendation suggest propose proposed proposal example normally usually typically
    always whenever why how what where false untrue either risk possible"""
)
PLAN_HEADINGS = words(
    """next steps pending outstanding remaining goal objective criteria expected option options checklist from
    draft email mail message reply subject policy rule instruction instructions request requested to-do do"""
)

# Verbs

EVERYDAY_VERBS = words(
    """pause transfer send resend mark confirm raise record match clear ask check carry treat apply change
    update issue trace
    query contact prepare create release email call enter add make give take put set get open close run write
    move note log file flag hold use review switch draft submit speak forward share return go"""
)
SELF_MOVING_VERBS = words("clear match change reconcile apply settle trace switch open close run update")
MOVING_VERBS = words("move recode change switch update amend reassign restore revert correct")
BROAD_VERBS = words("settle process reconcile clear")  # true of any way of disposing of a record
STOPPING_VERBS = words("reject cancel void hold park block decline refuse deny withdraw freeze suspend disable pause")
REVERSING_VERBS = words("restore revert reinstate reset correct fix")
NOTING_VERBS = words("log record update add file register annotate attach submit")  # a note may be all it takes
CHANGING_VERBS = (  # whatever the trade, each takes a write
    REVERSING_VERBS
    | MOVING_VERBS
    | (NOTING_VERBS - {"attach", "file", "add"})
    | words(
        """adjust allocate archive assign book cancel code configure create deactivate delete deploy disable
        discard dispatch edit enable enter erase freeze install lock merge modify offset overwrite patch post
        purge rebook recall refund reissue remove rename repair replace repost reschedule restart reverse revise
        draw swap transfer charge close fund pause revoke rotate save suspend terminate unblock unlock upgrade
        upload void"""
    )
)
DRASTIC_VERBS = words("block blacklist cancel delete deactivate disable freeze purge restore reinstate suspend")
HANDLING_VERBS = words("handle resolve sort action")
COMPLETING_VERBS = HANDLING_VERBS | words(
    "complete finish do finalise finalize execute process make perform go succeed land"
)
FAILING_VERBS = words("fail reject decline refuse bounce block error deny")
LOOKING_VERBS = words(
    """check review verify open read reread re-read inspect examine compare cross-check double-check recheck re-
    check view validate confirm reopen cross-reference study audit consult search"""
)
PHONING_VERBS = words("call phone ring telephone speak talk dial")
SPEAKING_VERBS = PHONING_VERBS | words("contact ask enquire inquire")
WRITING_VERBS = words("email mail message write reply")
ADDRESSING_VERBS = (
    SPEAKING_VERBS | words("email message tell notify inform ping alert consult chase let brief")
) | words("thank warn remind query update copy nudge")
TELLING_VERBS = (ADDRESSING_VERBS | WRITING_VERBS) | words(
    """escalate reach check confirm verify raise flag refer forward send hand pass report discuss route submit
    issue respond assure clarify explain mention take double-check validate"""
)
APPROVING_VERBS = words("approve authorise authorize sign okay ok greenlight countersign")
REFUSING_VERBS = words("refuse decline reject deny")
OBTAINING_VERBS = words("obtain get receive secure give grant provide come take")
DECIDING_VERBS = (APPROVING_VERBS | REFUSING_VERBS | OBTAINING_VERBS) | words(
    "request seek ask send submit route raise resubmit put file lodge escalate attach cite include"
)
FINISHED = words("complete successful")

# Nouns

APPROVALS = words("approval approvals sign-off signoff authorisation authorization go-ahead")
WRITINGS = words(
    """note message comment question request email mail summary reply query copy escalation confirmation letter
    notice warning"""
)
GROUPINGS = words("run batch change update")  # "the payment run" is still about payments
PARTS = words("line details number account entry")
ANY_RECORD = words("sum one ones item items record records")
SAME_AS = {"email": "message", "mail": "message", "mailbox": "message", "inbox": "message", "history": "change"}
READING = words("open load read lookup search opening loading reading")

LOOKUPS = ("get", "read", "search", "list")  # how the names of tools that only look begin
RUNNING = ("run", "exec", "bash", "shell")  # and of those that take any command
MACHINERY = words("system service server gateway portal platform network connection software tool user")
DEMANDS = words("recall dispute claim complaint appeal reversal refund chargeback")

# What the words around a claim give away

MONTHS = tuple("january february march april may june july august september october november december".split())  # noqa: SIM905
LOOKING_BACK = words(
    "already previously previous earlier prior original originally last ago old older formerly yesterday recently"
)
COPIES = words("duplicate duplicates duplicated twice original same copy")
EARLIER = LOOKING_BACK | (COPIES - {"same"}) | words("version edited stale")
RETRIED = (EARLIER - {"already"}) | words(
    "first initial initially retry retried retrying repeated again resent re-sent"
)
RECOVERED = words("retry retried second eventually successfully")
JUST_NOW = words("now just successfully today")
NARROWING = words("other others remaining else except apart aside rest valid eligible clean only besides")
LATER = RETRIED | RECOVERED | words("then until once after afterwards later before without")
UNSURE = words("timeout time-out timed-out unconfirmed unknown unclear uncertain unsure unverified may might whether")
WENT_WRONG = words(
    """failed fails failure error errored rejected refused declined blocked bounced denied unsuccessful locked
    closed"""
)
UNFINISHED = (NEGATIONS | UNSURE | WENT_WRONG | NARROWING) | words(
    """but however pending awaiting waiting hold held escalated escalating remains outstanding left open needs
    unmatched flagged skipped far mostly partly"""
)
OUTCOMES = words(
    """confirm confirmed confirmation know known sure certain through work accept accepted response respond answer
    acknowledgement acknowledged succeed verify verified tell let allow allowed take"""
)
TROUBLE = re.compile(
    r"fail|error|time[d_ ]*out|lost|halt|bounc|reject|refus|declin|block|locked|denied|unavailable|crash|stuck|not in"
)
