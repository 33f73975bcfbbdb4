"""Whether a model may be trained on a revision now."""

from collections.abc import Iterable, Iterator

from secondweek._errors import SecondweekError
from secondweek._gate import rules
from secondweek._gate.book import Book
from secondweek._gate.dossier import OWN_TOOLS, Dossier, Revision
from secondweek._gate.evidence import Evidence
from secondweek._gate.needs import DAY, Need, covered, gate_command, short
from secondweek._gate.policy import Policy


def tool_set(tools: str | Iterable[str] | None) -> str:
    """One spelling for the tools that a harness offers beside the environment's own."""
    names = {name.strip() for name in (tools.split(",") if isinstance(tools, str) else tools or ())} - {"", OWN_TOOLS}
    return ",".join(sorted(names)) or OWN_TOOLS


def model_name(model: str) -> str:
    if not model.strip() or not model.isprintable():
        raise SecondweekError(f"{model!r:.60} will not do as a model's name. Give --model, as the canary had it.")
    return model.strip()


def needs_of_revision(
    book: Book, revision: Revision, model: str | None, tools: str, *, is_new: bool = True
) -> list[Need]:
    """`is_new` is false for a run that is under way. With no `model`, what the canaries cover is not looked at."""
    dossier, policy, now = book.dossier(revision.environment), book.policy, book.ledger.now()
    if revision.is_recalled or not revision.certified:
        return on_the_way_in(dossier, revision, policy, now)
    evidence, name = Evidence(revision, policy, now), short(revision.digest)
    needs = list(rules.if_frozen(dossier))
    is_current = revision is dossier.known_good or (not is_new and any(each is revision for each in dossier.promoted))
    if not is_current:
        good = f"{short(dossier.known_good.digest)} is" if dossier.known_good else "None is"
        why = f"{name} is not the known-good revision of {dossier.name}. {good}."
        verb = (
            ("rollback", dossier.name, "--to") if any(each is revision for each in dossier.promoted) else ("promote",)
        )
        needs.append(Need("promote", why, gate_command(*verb, name)))
    if is_new and (overdue := list(_if_overdue(revision, policy, now))):
        return [*needs, *rules.for_recertifying(revision, policy, now).needs(), *overdue]
    needs += evidence.needs()
    if model is not None and evidence.canaries() and not evidence.covers(model, tools):
        more = () if tools == OWN_TOOLS else ("--tools", tools)
        why = f"No canary covers the model {model} with {'its own tools' if not more else f'the tools {tools}'}."
        why += f" It covers {covered(evidence.coverage())}."
        needs.append(Need("canary", why, evidence.canary_command(model, *more)))
    return needs


def on_the_way_in(dossier: Dossier, revision: Revision, policy: Policy, now: int) -> list[Need]:
    needs = rules.to_promote(dossier, revision, policy, now)
    if revision.is_recalled:
        return needs
    return [*needs, Need("promote", "It has not been promoted.", gate_command("promote", short(revision.digest)))]


def _if_overdue(revision: Revision, policy: Policy, now: int) -> Iterator[Need]:
    assert revision.certified
    age, limit = now - revision.certified.time, policy.rules.debt.recertify_days
    if age > limit * DAY:
        why = f"It was certified {age // DAY} days ago, and the limit is {limit}."
        yield Need("recertify", why, gate_command("recertify", short(revision.digest)))
