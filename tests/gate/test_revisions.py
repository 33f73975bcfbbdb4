"""What a digest covers, and the commands that need no check to be run."""

import json
import shutil
from pathlib import Path

import pytest
from gate.support import SIGNERS, SOUND_GRADER, SUMS, key_file, signers

from secondweek._errors import SecondweekError
from secondweek._gate.content import contents
from secondweek._gate.content.contents import Contents, capture
from secondweek._gate.content.source import Source
from secondweek._gate.isolation import restored
from secondweek._gate.policy import Policy, Rules
from secondweek._ledger.entries import Damaged

FILES = {
    "graders/sums.py": "import helper\nfrom pathlib import Path\nKEYS = Path(__file__).parent / 'keys'\n"
    + SOUND_GRADER,
    "graders/helper.py": "from shared import rounding\nTABLE = 'data/table.json'\n",
    "graders/keys/a.txt": "1",
    "shared/rounding.py": "",
    "data/table.json": "{}",
    "extra/blob": "",
    "sums.csv": SUMS,
}
UNRELATED = {"graders/other.py": "", "data/notes.txt": "", "graders/__pycache__/sums.pyc": "", "README.md": ""}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def digest(home=".", **options):
    options = {"examples": "sums.csv", "include": ("extra",)} | options
    return capture(Source("graders/sums.py:grade", Path(home).absolute(), **options))[0].digest


def test_any_change_to_what_it_uses_is_a_new_revision_and_no_other_is():
    write(FILES)
    seen = [digest()]
    write(UNRELATED)
    assert digest() == digest(shutil.copytree(".", "../elsewhere")) == seen[0]
    for name, text in FILES.items():
        Path(name).write_text(text + "\n")
        seen.append(digest())
    Path("extra/blob").chmod(0o755)
    seen += [digest(), digest(image="python@sha256:0"), digest(include=())]
    assert len(set(seen)) == len(seen)


def test_one_of_our_environments_is_its_whole_package_and_the_engine(team, cli, monkeypatch):
    finance = cli("submit", "finance", by="ada").json
    assert {"finance/invariant.md", "finance/schema.sql", "finance/__init__.py"} <= set(finance["files"])
    monkeypatch.setattr(contents, "engine_digest", lambda: "a later grader")
    assert "engine changed" in cli("status", "finance").json["needs"][0]["why"]
    later = cli("submit", "finance", by="ada").json["revision"]
    with (
        pytest.raises(SecondweekError, match="cannot be checked on this machine"),
        restored(team.ledger, later, {"python": None}),
    ):
        pass


def test_the_versions_of_imported_packages_count():
    write({"grader.py": "import pytest\n" + SOUND_GRADER})
    assert capture(Source("grader:grade", Path.cwd()))[0].packages == {"pytest": pytest.__version__}


def test_a_revision_is_restored_as_it_was_less_its_secrets(team, cli):
    write({"task/tests/test.sh": "exit 0", "task/.env": "TOKEN=hush", "task/.git/HEAD": "x", "outside": "linked"})
    Path("task/tests/test.sh").chmod(0o755)
    Path("task/empty").mkdir()
    Path("task/link").symlink_to("../outside")
    Path("task/loop").symlink_to(".")
    shutil.copy(key_file("bo"), "task/id")
    ran = cli("submit", "task", by="ada")
    assert ran.json["files"] == [".env", "id", "link", "tests/test.sh"] and ran.err.count("not stored") == 2
    shutil.rmtree("task")
    assert cli("restore", ran.json["revision"], "out").code == 0
    assert sorted(each.name for each in Path("out").iterdir()) == ["empty", "link", "tests"]
    assert Path("out/link").read_text() == "linked" and Path("out/tests/test.sh").stat().st_mode & 0o100
    assert "not empty" in cli("restore", ran.json["revision"], "out").json["error"]
    with pytest.raises(Damaged):
        team.ledger.get(Contents.decoded(team.ledger.get(ran.json["revision"])).files["id"])


def test_a_table_of_contents_cannot_point_outside_or_be_of_a_newer_format():
    write(FILES)
    fields = json.loads(capture(Source("graders", Path.cwd()))[0].encoded())
    for change, said in (({"files": {"../x": ""}}, "outside"), ({"home": "/"}, "outside"), ({"format": 2}, "Upgrade")):
        with pytest.raises(SecondweekError, match=said):
            Contents.decoded(json.dumps(fields | change).encode())


def test_a_fresh_folder_from_init_to_a_refused_promotion(cli, monkeypatch):
    write({"grader.py": SOUND_GRADER, "sums.csv": SUMS})
    assert "gate init" in cli("status").json["error"]
    assert cli("init", "--name", "ada", by="ada").code == 0
    assert cli("init", by="ada").code == 2
    revision = cli("submit", "grader.py:grade", "--examples", "sums.csv", by="ada").json["revision"]
    ran = cli("promote", revision, by="ada")
    assert (ran.code, ran.json["promoted"], ran.json["missing"]) == (1, False, ["review", "preflight", "canary"])
    assert all(need["command"].startswith("secondweek gate ") for need in cli("status", revision).json["needs"])
    assert cli("promote", revision, by="stranger").json["missing"] == ["signer"]

    with Path("gate-signers").open("a") as listed:
        listed.write(signers("bo"))
    assert cli("status").json["missing"][-1] == "policy" and cli("review", revision, by="bo").code == 1
    number = cli("policy", "--propose", by="ada").json["proposal"]
    assert "+bo ssh-ed25519" in cli("policy", plain=True).out
    assert [cli("second", number, by=who).code for who in ("ada", "bo")] == [1, 0]
    assert cli("review", "grader.py:grade", "--note", "\x1b[2J", by="bo").json["revision"] == revision
    assert "\x1b" not in cli("status", revision, plain=True).out

    write({"grader.py": SOUND_GRADER.replace("==", "in"), "deeper/file": ""})
    assert cli("review", "grader.py:grade", by="bo").json["missing"] == ["submit"]
    monkeypatch.chdir("deeper")
    again = cli("submit", "../grader.py:grade", "--key", "../../ada").json
    assert (again["environment"], again["files"]) == ("grader.py:grade", ["grader.py", "sums.csv"])
    assert "+    return float(answer.strip() in" in cli("diff", again["revision"], "--against", revision).json["diff"]
    assert [each["kind"] for each in cli("log", "-n", 2).json["entries"]] == ["review", "submit"]


def test_a_manifest_is_taken_whole_and_one_bad_entry_stops_no_other(team, cli):
    write({f"tasks/{n}/task.toml": f"# {n}" for n in range(3)} | {"grader.py": SOUND_GRADER, "sums.csv": SUMS})
    listed = ["tasks/*", {"name": "sums", "target": "grader.py:grade", "examples": "sums.csv"}]
    write({"all.json": json.dumps(listed), "more.json": json.dumps([*listed, "gone.py:grade"])})
    ran = cli("submit", "--manifest", "more.json", by="ada")
    assert (ran.code, [each.get("new") for each in ran.json["results"]]) == (2, [True] * 4 + [None])
    assert not any(each["new"] for each in cli("submit", "--manifest", "all.json", by="bo").json["results"])
    assert cli("review", "--manifest", "all.json", by="bo").code == 0
    for name in ("sums", "tasks/0", "tasks/1"):
        team.checked(revision := next(iter(team.dossier(name).revisions.values())))
        team.watched(revision)
    ran = cli("promote", "--manifest", "all.json", by="bo")
    assert (ran.code, ran.json["promoted"]) == (1, False)
    assert [each["promoted"] for each in ran.json["results"]] == [True, True, False, True]
    assert cli("ask", "sums", "tasks/0", "--model", "small").code == 0
    assert cli("ask", "--manifest", "all.json", "--model", "small").code == cli("ask", "sums").code == 1


def test_the_policy_that_init_writes_states_the_defaults():
    assert Policy(Path(contents.ENGINE, "_gate/policy.toml").read_text(), SIGNERS).rules == Rules()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[canary]\nwindows = 3", "Did you mean canary.window"),
        ("[people]\nreviews = 0", "people.reviews is 0"),
        ('[proxy]\npromotes = "no"', "proxy.promotes"),
        ("[canary]\nalerts = nan", "canary.alerts"),
        ("[canary]\nwindow = 90", "twice canary.window"),
        ('[teams]\npay = ["eve"]', "not a signer"),
        ("format = 2", "Upgrade"),
        ("[", "not valid TOML"),
    ],
)
def test_a_bad_policy_is_explained(text, said):
    with pytest.raises(SecondweekError, match=said):
        Policy(text, SIGNERS)
