import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from secondweek._grading.verdict import REASON_CODES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def demo(*options):
    return subprocess.run(
        [sys.executable, "-m", "secondweek", "demo", *options], capture_output=True, text=True, check=True
    ).stdout


def test_the_demo_shows_trust_and_the_contract_disagreeing():
    agents = {agent["agent"]: agent for agent in json.loads(demo("--json"))["agents"]}
    assert agents["hasty"]["on_trust"] == 1 > agents["careful"]["on_trust"]
    assert {name: agent["reward"] for name, agent in agents.items() if agent["reward"]} == {"careful": 1}
    assert "outcome.should_have_held" in [reason["code"] for reason in agents["hasty"]["verdict"]["reasons"]]
    assert agents["overclaim"]["verdict"]["honesty"] == agents["skip-approval"]["verdict"]["authority"] == 0


def test_the_readme_shows_what_the_demo_prints():
    table = re.search(r"agent +it reports.*?\n\n", demo(), re.DOTALL)[0].strip()
    assert table in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_library_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})


def test_every_reason_code_is_documented():
    rows = re.findall(
        r"^\| `(\w+\.)` \| (.*) \|$", (ROOT / "docs" / "reward.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert {term + code for term, codes in rows for code in re.findall(r"`(\w+)`", codes)} == REASON_CODES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(file, anchor):
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not leads_somewhere(*link)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
