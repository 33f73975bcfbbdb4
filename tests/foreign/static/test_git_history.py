import pytest
from foreign.static.harbor_cases import TOTALS, git, image, write

from secondweek._audit.foreign import static

FIX = "return sum(order.amount for order in orders)"


@pytest.fixture
def repo(tmp_path):
    write(tmp_path, image("COPY repo /app") | {"solution/solve.sh": f"echo '{FIX}' > totals.py"})
    repo = tmp_path / "environment/repo"
    repo.mkdir()
    git(repo, "init", "-b", "main")
    commit(repo, "totals.py", "return 0")
    commit(repo, "notes.md", "Totals are wrong.")
    return repo


def commit(repo, name, text):
    (repo / name).write_text(text)
    git(repo, "add", ".")
    git(repo, "commit", "-m", name)


def found(repo):
    return [(each.id, each.confirmed) for each in static.findings(repo.parent.parent)[0]]


def test_a_past_and_a_side_branch_are_not_the_future(repo):
    git(repo, "checkout", "-b", "side", "HEAD~")
    commit(repo, "other.py", "pass")
    git(repo, "checkout", "main")
    assert found(repo) == []


def test_the_fix_is_found_until_it_is_pruned(repo):
    commit(repo, "totals.py", FIX)
    git(repo, "reset", "--hard", "HEAD~")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    (finding,) = static.findings(repo.parent.parent)[0]
    assert (finding.id, finding.severity, finding.confirmed) == ("future_commits", "high", True)
    assert FIX in git(repo, *finding.evidence["text"].split()[1:])
    git(repo, "gc", "--prune=now")
    assert found(repo) == []


def test_a_later_commit_without_the_solution_is_only_suspected(repo):
    git(repo, "checkout", "HEAD~")
    assert found(repo) == [("future_commits", False)]


@pytest.mark.parametrize(
    "change",
    [
        {"environment/.dockerignore": "**/.git"},
        {"environment/Dockerfile": "FROM a\nCOPY repo /app\nRUN rm -rf /app/.git"},
        {"instruction.md": "Recover my lost changes."},
    ],
)
def test_history_that_is_out_of_reach_or_is_the_task(repo, change):
    git(repo, "checkout", "HEAD~")
    write(repo.parent.parent, change, base={})
    assert found(repo) == []


def test_a_deleted_key_is_remembered(repo):
    commit(repo, "answers.json", TOTALS)
    git(repo, "rm", "answers.json")
    git(repo, "commit", "-m", "Tidy")
    assert found(repo) == [("key_in_history", True)]


def test_a_repositorys_settings_run_nothing(repo, tmp_path):
    commit(repo, ".gitattributes", "* diff=own")
    commit(repo, "totals.py", FIX)
    git(repo, "checkout", "HEAD~")
    for setting in ("core.fsmonitor", "diff.external", "diff.own.textconv", "core.pager"):
        git(repo, "config", setting, f"touch {tmp_path}/ran")
    assert found(repo) == [("future_commits", True)]
    assert not (tmp_path / "ran").exists()


def test_a_broken_repository_is_listed(repo):
    (repo / ".git/HEAD").write_text("nonsense")
    findings, not_checked = static.findings(repo.parent.parent)
    assert findings == [] and any("git could not read" in gap for gap in not_checked)
