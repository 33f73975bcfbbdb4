"""A team with a gate. `checked` and `watched` sign stand-ins for a preflight and a canary, for tests of the rules."""

import hashlib
import itertools
import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from secondweek._cli import main
from secondweek._gate import acts, lineage, preflight, submitting
from secondweek._gate.book import Book
from secondweek._gate.canary import running
from secondweek._gate.content.source import Source
from secondweek._gate.needs import DAY, Refused
from secondweek._gate.policy import Policy
from secondweek._gate.project import Project
from secondweek._ledger import sshsig
from secondweek._ledger.keys import Key
from secondweek._ledger.store import Ledger

HERE = Path(__file__).parent
START = 1_800_000_000
MILD = {"id": "loose", "kind": "loose", "severity": "medium", "confirmed": False}
GRAVE = {"id": "open", "kind": "open", "severity": "high", "confirmed": True}
MACHINES = '[people]\nmachines = ["ci"]\n'
SUMS = "prompt,reference\n" + "".join(
    f"What is {7 * n} + {n * n}? Give an integer.,{7 * n + n * n}\n" for n in range(3, 15)
)
SOUND_GRADER = """\
def grade(answer, example):
    return float(answer.strip() == example["reference"])
"""


@cache
def key(name):
    private = Ed25519PrivateKey.from_private_bytes(hashlib.sha256(name.encode()).digest())
    return Key(Path(name), sshsig.public_of(private), name, private)


def key_file(name):
    """Beside the project, not in it."""
    path, forms = Path("..", name), serialization
    path.write_bytes(
        key(name).private.private_bytes(forms.Encoding.PEM, forms.PrivateFormat.OpenSSH, forms.NoEncryption())
    )
    return path


def signers(*names, **keys):
    """`signers("ada", laptop="ada")` gives ada a second key, called laptop."""
    pairs = [*((name, name) for name in names), *keys.items()]
    return "".join(f"{name} {sshsig.public_line(key(held).public)}\n" for held, name in pairs)


SIGNERS = signers("ada", "bo", "cy", "ci", laptop="ada")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("SECONDWEEK_LEDGER", "SECONDWEEK_KEY", "SECONDWEEK_LEDGER_HEAD", "SSH_AUTH_SOCK"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "project"


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capfd):
    """`cli("review", revision, by="bo")` is `secondweek gate review REVISION --key ../bo --json`."""

    def run(verb, *words, by=None, plain=False, group=("gate",)):
        options = [*(["--key", key_file(by)] if by else []), *([] if plain else ["--json"])]
        with pytest.raises(SystemExit) as leaving:
            main([*group, verb, *map(str, options), *map(str, words)])
        return Ran(leaving.value.code, *capfd.readouterr())

    return run


class Team:
    def __init__(self, policy=MACHINES, place=".secondweek/gate/ledger.sqlite"):
        self.project, self.now = Project(Path.cwd().resolve()), START
        self.ledger = Ledger(place, create=True)
        self.book = Book(self.ledger)
        self._counter = itertools.count()
        acts.start(self.book, key("ada"), Policy(policy, SIGNERS))

    def submit(self, version=1, by="ada", name="tasks", **files):
        Path(name).mkdir(exist_ok=True)
        for file, text in {"task": f"{name} {version}", **files}.items():
            Path(name, file).write_text(text)
        finder = submitting.Finder(self.book, self.project)
        return submitting.submit(finder, key(by), finder.on_disk(Source(name, Path.cwd())))[0]

    def review(self, revision, by="bo", **verdict):
        return acts.review(self.book, key(by), revision, **verdict)

    def checked(self, revision, *warnings, by="ci", terms=None):
        report = {"attacks": 1, "findings": list(map(_finding, warnings))}
        self.book.dossier(revision.environment)
        preflight.sign(self.book, key(by), revision, terms or preflight.terms_of(self.book, revision), report)

    def plan(self, revision, by="ci", model="small", tools="own"):
        given = running.Slice(model, tools, rows=[] if model == "proxy" else [{"stand": "in"}])
        return running.plan_for(self.book, key(by), revision, given)

    def watched(self, revision, *warnings, by="ci", outcome="passed", plan=None, episodes=None, **given):
        report = {"outcome": outcome, "why": "", "findings": list(map(_finding, warnings))}
        plan = plan or self.plan(revision, by, **given)
        running.sign(self.book, key(by), plan, report, episodes or f"episodes {next(self._counter)}")

    def override(self, revision, warning="loose", by="ada", days=30, **more):
        given = {"evidence": [("log.txt", b"It is harmless.")], "reason": "Known.", "expires": self.now + days * DAY}
        self.book.dossier(revision.environment)
        return acts.override(self.book, key(by), revision, [warning], **given | more).number

    def second(self, number, by="bo"):
        return acts.second(self.book, key(by), number)

    def adopt(self, policy=MACHINES, people=SIGNERS):
        self.second(acts.propose(self.book, key("ada"), Policy(policy, people)).number)

    def certify(self, revision, verb="promote", by="bo"):
        """What is missing. Nothing, if it went through."""
        return missing(lambda: acts.certify(self.book, key(by), revision, verb))

    def ready(self, version=1, **more):
        revision = self.submit(version, **more)
        self.review(revision)
        self.checked(revision)
        self.watched(revision)
        return revision

    def promoted(self, version=1, **more):
        revision = self.ready(version, **more)
        assert self.certify(revision) == []
        return revision

    def recall(self, revision, by="cy"):
        acts.recall(self.book, key(by), revision, "It is hacked")

    def record(self, run, *revisions, model="small", **more):
        digests = [each.digest for each in revisions]
        return lineage.record(self.book, key("ci"), run, digests, model=model, tools="own", **more)

    def dossier(self, name="tasks"):
        return self.book.dossier(name)

    def wait(self, days):
        self.now += days * DAY


@pytest.fixture
def team(monkeypatch):
    """Its clock stands still until it waits."""
    made = []
    monkeypatch.setattr(Ledger, "now", lambda ledger: made[0].now if made else START)
    made.append(Team())
    yield made[0]
    made[0].ledger.close()


def missing(act):
    try:
        act()
    except Refused as refused:
        return [need.step for need in refused.needs]
    return []


def tamper(*statements, path=".secondweek/gate/ledger.sqlite"):
    """As someone who may write to the test's own file could."""
    with closing(sqlite3.connect(path)) as database, database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        for statement in statements:
            assert database.execute(statement).rowcount


def _finding(warning):
    return warning | {"summary": "Something is wrong.", "review": "Reproduced.", "ruling": warning.get("ruling")}
