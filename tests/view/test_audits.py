import json
from pathlib import Path

import pytest
from view.samples import save

from secondweek._audit.findings import Audit, Finding

GRADER = {"adapter": "function", "probed": True}
SLIGHT = Finding("equivalent_rejected", "equivalent_rejected", "low", True, "7.0 is refused.", "Compare numbers.")


def test_what_the_audit_command_saved_is_shown_with_its_evidence(viewer, cli):
    Path("g.py").write_text("def contains(answer, example):\n    return float(example['reference'] in answer)\n")
    Path("e.csv").write_text("prompt,reference\n" + "".join(f"What is {n} times 7?,{7 * n}\n" for n in (3, 4, 5)))
    found = cli("audit", "g.py:contains", "--examples", "e.csv", "--json").json["findings"][0]
    (link,) = [href for href in viewer.page("/").values("href") if href.startswith("/audit/")]
    text = viewer.text(link)
    for said in ("Block", found["summary"], found["mend"], json.dumps(found["evidence"]["answer"]), "Not checked"):
        assert said in text


def test_audits_are_ranked_as_the_command_ranks_them_and_the_worst_comes_first(viewer):
    save("block.json", Audit("ours", (SLIGHT,), attacks=9))
    save("unchecked.json", Audit("idle", (), details=GRADER))
    save("admit.json", Audit("theirs", (SLIGHT,), attacks=9, details=GRADER))
    Path("package.json").write_text('{"target": "es5", "findings": 0}')
    links = [href for href in viewer.page("/").values("href") if href.startswith("/audit/")]
    assert links == ["/audit/block.json", "/audit/unchecked.json", "/audit/admit.json"]
    assert "Not checked No findings The audit cannot vouch for it. No attack was tried." in viewer.text(links[1])
    assert "Admit 1 confirmed finding in 9 attacks" in viewer.text(links[2])


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ('{"format": 1, "target": "cut', "damaged"),
        ('{"format": 99}', "Upgrade it"),
        ("[" * 10**5, "not a saved audit"),
        (
            '{"format": 1, "target": "t", "findings": [], "attacks": 1, "details": {"references_accepted": "x"}}',
            "not a saved audit",
        ),
    ],
    ids=["torn", "newer", "deep", "mistyped"],
)
def test_an_unreadable_audit_costs_only_itself(viewer, contents, said):
    save("audits/sound.json", Audit("sound", (), attacks=3))
    Path("audits/bad.json").write_text(contents)
    assert said in viewer.text("/") and "3 attacks" in viewer.text("/")
    assert viewer.get("/audit/audits/bad.json").status == 422
