"""secondweek gate init, policy, log and verify"""

import dataclasses
import difflib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from secondweek._cli.gate.common import (
    Fields,
    KeyFile,
    LedgerPlace,
    answer,
    missing,
    opened,
    print_needs,
    refusing,
    signer,
)
from secondweek._cli.options import AsJson
from secondweek._cli.progress import progress
from secondweek._cli.terminal import inert, paragraph, print_json, say, shortened, table, warn
from secondweek._errors import SecondweekError
from secondweek._gate.needs import Need, day, gate_command, short
from secondweek._gate.project import POLICY, SIGNERS, Project

if TYPE_CHECKING:
    from secondweek._gate.policy import Policy

_HEAD = "The hash of an entry that must be there. By default, SECONDWEEK_LEDGER_HEAD."
_FAULTS_SHOWN = 20


def init(
    key: KeyFile = None,
    signers: Annotated[Path | None, Option(metavar="FILE", help="Git's allowed signers. By default, only you.")] = None,
    name: Annotated[str | None, Option(help="Your name as a signer. By default, the key's comment.")] = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Start a gate in this folder: a ledger, a policy and a list of signers."""
    project = Project(Path.cwd().resolve())
    founder = project.key(key)
    from secondweek._extras import need

    need("gate", "sqlalchemy", "alembic")
    from secondweek._gate.founding import found

    with refusing(as_json):
        first, place = found(project, founder, ledger, signers, name)
    fields = {"ledger": place, "policy": POLICY, "signers": SIGNERS, "head": first.hash}
    answer(as_json, fields, f"Started a gate, with its ledger at {place}.")
    if not as_json:
        say(f"Commit {POLICY} and {SIGNERS}. Next: {gate_command('submit', 'ENV')}")


def policy(
    propose: Annotated[bool, Option("--propose", help=f"Sign {POLICY} and {SIGNERS} as they are now.")] = False,
    key: KeyFile = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Show the policy in force and the changes that wait, or propose one. Another signer must second it."""
    with opened(ledger, as_json) as finder:
        from secondweek._gate import acts
        from secondweek._gate.status import needs_of_policy

        book, current = finder.book, finder.book.policy
        if propose:
            number = acts.propose(book, signer(finder, key), acts.policy_in(finder.project.root)).number
            need = Need("second", "It takes effect when another person seconds it.", gate_command("second", number))
            answer(as_json, {"proposal": number}, f"Proposed the policy, in entry {number}.", [need])
            return
        needs = needs_of_policy(book, finder.project)
        changes = {number: _changes(current, each.policy) for number, each in book.charter.proposals.items()}
    if as_json:
        proposals = [{"proposal": number, "diff": text} for number, text in changes.items()]
        fields = {"policy": current.rules.model_dump(), "text": current.text, "signers": current.signers_text}
        print_json(fields | {"proposals": proposals} | missing(needs))
        return
    say(f"{current.text.rstrip()}\n\n{current.signers_text.rstrip()}")
    for number, text in changes.items():
        say(f"\nProposed in entry {number}:", bold=True)
        say(text)
    print_needs(needs)


def log(
    entry: Annotated[int | None, Argument(metavar="ENTRY", help="Show this one whole, with its report.")] = None,
    env: Annotated[str | None, Option(help="Only those about this environment.")] = None,
    count: Annotated[int, Option("-n", min=1, help="How many of the newest.")] = 30,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """List the ledger's newest entries, or show one with its signature and its evidence."""
    with opened(ledger, as_json) as finder:
        book, head = finder.book, finder.book.ledger.head()
        if entry is not None:
            if not head or not 0 < entry <= head.number or not (stored := book.ledger.find(number=entry)):
                raise SecondweekError(f"There is no entry {entry}. See `secondweek gate log`.")
            read = stored.checked()
            whole = read._asdict() | {"hash": stored.hash, "text": stored.text, "signature": stored.signature}
            whole |= {"report": json.loads(book.ledger.get(read.body["report"]))} if "report" in read.body else {}
            attached = read.body.get("evidence", {}).items()
            whole["evidence"] = [{"file": n, "text": book.ledger.get(d).decode(errors="replace")} for d, n in attached]
            print_json(whole) if as_json else say(json.dumps(whole, indent=1))
            return
        charter, rows = book.charter, list[Fields]()
        name, after = (finder.environment(env).name, 0) if env else (None, max(head.number - count if head else 0, 0))
        for stored in list(book.ledger.stored(after=after, environment=name))[-count:]:
            read = stored.checked()
            holders = (charter.before(read.number + n).signers.holder(read.key, read.time) for n in (0, 1))
            rows.append(
                read._asdict() | {"by": next((each.name for each in holders if each), read.key), "hash": stored.hash}
            )
    if as_json:
        print_json({"entries": rows})
        return
    lines = [("entry", "day", "kind", "by", "revision", "about")]
    for row in rows:
        subject = row["environment"] or row["body"].get("checkpoint") or row["body"].get("run") or ""
        lines.append(
            (row["number"], day(row["time"]), row["kind"], row["by"], short(row["revision"]), shortened(subject, 50))
        )
    table(lines)


def verify(
    head: Annotated[str | None, Option(metavar="HASH", help=_HEAD)] = None,
    ledger: LedgerPlace = None,
    as_json: AsJson = False,
) -> None:
    """Check every entry's hash, signature and rule, the index and the stored content. Exits with 1 at any fault."""
    project = Project.around()
    with project.open(ledger, check=False) as book, progress("entries") as advance:
        from secondweek._gate import verifying

        result = verifying.verify(book.ledger, project, head, advance)
    if as_json:
        print_json({"verified": not result.faults, **dataclasses.asdict(result)})
        raise Exit(1 if result.faults else 0)
    for note in result.notes:
        warn(note)
    if not result.faults:
        say(
            f"All {result.entries:,} entries are sound. Keep the newest hash elsewhere, and give it to --head later:",
            "green",
        )
        say(result.head)
        return
    say("The ledger cannot be trusted:", "red", bold=True)
    for fault in result.faults[:_FAULTS_SHOWN]:
        paragraph("  - ", inert(fault))
    if len(result.faults) > _FAULTS_SHOWN:
        say(f"  and {len(result.faults) - _FAULTS_SHOWN:,} more, which --json lists.")
    raise Exit(1)


def _changes(old: "Policy", new: "Policy") -> str:
    pairs = ((POLICY, old.text, new.text), (SIGNERS, old.signers_text, new.signers_text))
    diffs = (difflib.unified_diff(a.splitlines(), b.splitlines(), name, name, n=1, lineterm="") for name, a, b in pairs)
    return "\n".join(line for diff in diffs for line in diff)
