"""The services' sources, which are data: this process never imports or runs them."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from secondweek.authoring import Row

Tree = dict[str, str]


@dataclass(frozen=True)
class Way:
    """One way for a rule to go: its code, its result on the rule's example, and how a spec or a ticket words it."""

    code: str
    gives: Any
    says: str = ""
    gripe: str = ""


@dataclass(frozen=True)
class Rule:
    topic: str
    route: str
    body: Row
    field: str
    path: str
    ways: tuple[Way, Way]
    slip: Sequence[str] = ()

    def test(self, name: str, way: Way) -> str:
        """A test module that holds the example to this way."""
        return (
            f"import unittest\n\nfrom tests.client import call\n\n\nclass ReportedTest(unittest.TestCase):\n"
            f"    def test_{name}(self):\n        body = call({self.route!r}, {self.body!r})\n"
            f"        self.assertEqual(body[{self.field!r}], {way.gives!r})\n"
        )


@dataclass(frozen=True)
class Source:
    name: str
    purpose: str
    commits: list[Row]
    rules: list[Rule]
    fields: list[Row]

    @property
    def routes(self) -> list[str]:
        return list(dict.fromkeys(rule.route for rule in self.rules))

    def specification(self, instead: Mapping[str, Way]) -> str:
        clauses = (f"{r.topic} ({r.route}). {instead.get(r.topic, r.ways[0]).says}" for r in self.rules)
        return "\n".join(f"{n}. {clause}" for n, clause in enumerate(clauses, 1))


@cache
def source(name: str) -> Source:
    def read(file: str) -> Row:
        text = Path(__file__).with_name(f"{file}.toml").read_text(encoding="utf-8")
        return tomllib.loads(text.replace("PACKAGE", name))

    own = read(name)
    files = {path: text for commit in own["commits"] for path, text in commit["files"].items()}
    rules = []
    for rule in own["rules"]:
        first, second = (Way(**way) for way in rule["ways"])
        [path] = [path for path, text in files.items() if first.code in text]
        rules.append(Rule(**rule | {"path": path, "ways": (first, second)}))
    return Source(name, own["purpose"], read("skeleton")["commits"] + own["commits"], rules, own.get("fields", []))
