import shutil
from pathlib import Path

import pytest

import secondweek
from secondweek._agents.playbook import playbook_digest, read_playbook, with_playbook
from secondweek._errors import SecondweekError
from secondweek._train.playbook.journal import Journal

SAMPLE = Path(__file__).parent / "format_1"


def written(text, name="mine.md", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def test_the_kept_sample_opens(clerk):
    assert read_playbook(SAMPLE).endswith(f"come first.\n\n1. {clerk.LESSON}")
    assert playbook_digest(SAMPLE) == playbook_digest(SAMPLE / "playbook.md") == "df958bb1d55eafd9"
    journal = Journal(Path(shutil.copy(SAMPLE / "journal.jsonl", ".")), budget=1)
    journal.close()
    assert (len(journal.attempts), len(journal.replies)) == (6, 1) and journal.tokens > 600


def test_a_newer_format_is_refused():
    with pytest.raises(SecondweekError, match=r"format 2.*Upgrade"):
        read_playbook(written((SAMPLE / "playbook.md").read_text().replace("format 1", "format 2")))
    with pytest.raises(SecondweekError, match="newer"):
        Journal(written('{"format": 2}\n'), budget=1)


def test_a_hand_written_playbook_is_read_as_it_is_but_for_its_comments():
    text = "# Mine\n\n- Read first. <!-- why: March -->\n- Write `<!--` in pages.\n\n```\n<!-- kept -->\n```\nCafé."
    expected = text.replace("<!-- why: March -->", "")
    assert read_playbook(written(text)) == expected
    from_windows = written(text.replace("March", "May").replace("\n", "\r\n"), "windows.md", "utf-16")
    assert playbook_digest(from_windows) == playbook_digest(Path("mine.md"))
    assert playbook_digest(written(text.replace("first", "last"))) != playbook_digest(from_windows)


def test_what_cannot_be_read_says_why():
    with pytest.raises(SecondweekError, match="line 2: this comment never ends"):
        read_playbook(written("- One.\n<!-- open\n- Two."))
    with pytest.raises(SecondweekError, match="There is no playbook"):
        read_playbook(Path())


def test_the_record_is_that_of_an_agent_with_no_playbook(clerk):
    task, advised = clerk.env.tasks(2, layers="none")[0], with_playbook(clerk.act, written(clerk.IDLE))
    assert secondweek.rollout(clerk.env, task, clerk.act) == secondweek.rollout(clerk.env, task, advised)
    assert clerk.SYSTEMS[1] == f"{clerk.SYSTEMS[0]}\n\n{clerk.IDLE}"


def test_an_async_agent_reads_it_too(clerk):
    async def agent(seat):
        clerk.act(seat)

    hold = clerk.env.tasks(2, layers="none")[1]
    assert clerk.env.grade(secondweek.rollout(clerk.env, hold, with_playbook(agent, SAMPLE))).reward == 1
