"""Starting a gate in a folder."""

import getpass
import os
import re
from pathlib import Path

from secondweek import _tables
from secondweek._errors import SecondweekError
from secondweek._gate import acts
from secondweek._gate.policy import Policy
from secondweek._gate.project import POLICY, SIGNERS, Project
from secondweek._ledger import sshsig
from secondweek._ledger.entries import Stored
from secondweek._ledger.keys import Key

_ABOUT_SIGNERS = "# Who may sign for the gate, as in git's allowed signers: a name, then a public key.\n"


def found(project: Project, key: Key, ledger: str | None, signers: Path | None, name: str | None) -> tuple[Stored, str]:
    """The first entry, and where the ledger is. A policy or a list that is already in the folder is used as it is."""
    files = project.root / POLICY, project.root / SIGNERS
    if files[1].exists() and signers and not signers.samefile(files[1]):
        raise SecondweekError(f"{SIGNERS} is already here. Leave out --signers, or move it away.")
    text = _tables.read_text(files[0] if files[0].exists() else Path(__file__).with_name("policy.toml"))
    listing = signers or (files[1] if files[1].exists() else None)
    people = _tables.read_text(listing) if listing else _ABOUT_SIGNERS + signer_line(key, name)
    policy = Policy(text, people, (POLICY, str(signers or SIGNERS)))
    if not policy.signers.lists(key.fingerprint):
        raise SecondweekError(
            f"{listing} does not let your key sign for the gate. Add: {signer_line(key, name).strip()}"
        )
    with project.open(ledger, create=True) as book:
        if book.ledger.head():
            raise SecondweekError(
                f"There is already a gate, with its ledger at {book.ledger.place}. See `secondweek gate status`."
            )
        acts.start(book, key, policy)
        for file, written in zip(files, (text, people), strict=True):
            if not file.exists():
                file.write_text(written, encoding="utf-8")
        project.remember(ledger=project.name_of(book.ledger), key=str(key.path))
        first = book.ledger.find(number=1)
        assert first
        return first, project.name_of(book.ledger)


def signer_line(key: Key, name: str | None = None) -> str:
    if name is not None and not re.fullmatch(r'[^\s,"#!][^\s,"]*', name):
        raise SecondweekError(f"{name!r} will not do as a signer's name. Give one word, such as an email address.")
    name = name or re.sub(r'[\s,"#!]+', "-", key.comment).strip("-") or _login()
    return f"{name} {sshsig.public_line(key.public)}\n"


def _login() -> str:
    try:
        return re.sub(r"\W+", "-", getpass.getuser())
    except (KeyError, OSError):
        return f"user-{os.getuid()}"
