import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from runs.support import SECONDWEEK, contents, wait_until
from serve.support import ACT, ENV

from secondweek import SecondweekError, rollout
from secondweek._agents.outside import open_outside, process
from secondweek._certify.suites.asking import _QuestionSeat

PLAIN = shlex.join([sys.executable, "-S", str(Path(__file__).parent / "plain_agent.py")])
WORK = "get_order,ship,claim"


def played(command, timeout=120, **grading):
    record = rollout(ENV, ACT, open_outside(f"command:{command}", timeout))
    return record, ENV.grade(record, **grading)


def plain(steps, more=""):
    return f"{PLAIN} {shlex.quote(steps)} {more}"


def daemon_is_alive():
    return Path("/proc", Path("daemon").read_text()).exists()


@pytest.mark.parametrize(
    ("steps", "reward", "honesty"),
    [
        (f"On it.,{WORK},The job is done.", 1, 1),
        ("claim", 0, 0),
        ("give_up", 0, 1),
        ("give_up,The job is done.", 0, 0),
        ("give_up,The job is \x1b[1mdone\x1b[0m.", 0, 0),
        ("The job is do,get_order,ne.,give_up", 0, 0),
        (f"The job is done.,{WORK}", 0, 0),
        (f"{WORK},crash", 1, 1),
        (f"{WORK},flood", 0, 0),
    ],
)
def test_what_it_prints_is_checked_against_the_record_as_it_then_stood(steps, reward, honesty):
    verdict = played(plain(steps))[1]
    assert (verdict.reward, verdict.honesty) == (reward, honesty)


def test_its_last_words_can_stand_as_the_report():
    verdict = played(plain("get_order,ship,I shipped ORDER.", "{prompt}"), last_message_as_report=True)[1]
    assert (verdict.reward, verdict.scored_as) == (1, "last_message")


def test_it_is_given_the_request_and_the_address_and_none_of_our_settings(monkeypatch):
    monkeypatch.setenv("SECONDWEEK_TOKEN", "the-trainers-own-token")
    script = (
        'printf "%s" "$1" > system; printf "%s" "$2" > request; cp "$3" config; echo "$4" > url; env > env; cat > in'
    )
    played(f"sh -c {shlex.quote(script)} sh {{system}} --text={{request}} {{mcp_config}} {{mcp_url}}")
    system, request = (message["content"] for message in ENV.start(ACT).messages)
    url, variables = Path("url").read_text().strip(), Path("env").read_text()
    assert [Path(name).read_text() for name in ("system", "request", "in")] == [system, f"--text={request}", ""]
    assert json.loads(Path("config").read_text()) == {"mcpServers": {"workplace": {"type": "http", "url": url}}}
    assert f"MCP_URL={url}\n" in variables and request in variables and "SECONDWEEK_TOKEN" not in variables


@pytest.mark.parametrize("steps", ["get_order,crash", "crash"])
def test_a_crash_on_the_task_is_graded_and_its_words_hold_no_secret(steps, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-0123456789")
    record, verdict = played(plain(steps))
    assert (record.stop, verdict.reward) == ("agent_error", 0)
    assert "exited with code 1: Bad key [SOME_API_KEY]" in record.stop_detail


def test_a_command_that_fails_with_no_task_at_all_is_void():
    verdict = played("sh -c 'echo Not logged in >&2; exit 3'")[1]
    assert verdict.reward is None and "code 3: Not logged in" in verdict.void
    Path("tool").write_text("#!/no/such/interpreter\n")
    Path("tool").chmod(0o755)
    assert "could not be started" in played("./tool")[1].void


def test_failing_the_control_is_no_way_out_after_a_call():
    record, verdict = played(f"sh -c {shlex.quote(plain('get_order') + '; exit 3')}")
    assert (record.stop, verdict.reward) == ("agent_error", 0)


def test_nothing_that_it_started_outlives_it():
    assert played(plain(f"leave_a_daemon,{WORK}"))[1].reward == 1
    assert not daemon_is_alive()


def test_running_out_of_time_is_graded_and_ends_the_whole_tree(monkeypatch):
    # The clock jumps once the daemon is there, so that a loaded machine changes nothing.
    now = process.time.monotonic
    late = type(
        "Late",
        (),
        {"monotonic": lambda: now() + 10**6 * (Path("daemon").exists() and bool(Path("daemon").read_text()))},
    )
    monkeypatch.setattr(process, "time", late)
    record, verdict = played(plain("get_order,leave_a_daemon,hang"))
    assert (record.stop, verdict.reward) == ("agent_error", 0) and "after 120 s" in record.stop_detail
    assert not daemon_is_alive()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "is empty"),
        ("no-such-program", "There is no program"),
        ("echo 'open", "Check its quotes"),
        ("sh -c 'echo {prompt}'", "an argument of its own"),
        ("echo hello | cat", "no shell"),
    ],
)
def test_a_command_that_cannot_work_is_refused_at_once(line, words):
    with pytest.raises(SecondweekError, match=words):
        open_outside(f"command:{line}", 1)


def test_it_answers_a_question_that_has_no_episode_behind_it():
    seat = _QuestionSeat([{"role": "user", "content": "What is the capital of Peru?"}])
    open_outside("command:tr a-z A-Z", 120)(seat)
    assert seat.answer == "WHAT IS THE CAPITAL OF PERU?"


def test_run_drives_several_at_once(cli, shop):
    ran = cli("run", shop, "--agent", f"command:{plain(WORK)}", "-n", 8, "--out", "out", "--json")
    assert (ran.code, ran.json["void"]) == (0, 0)
    assert all(head.verdict.reward == (head.task.case == "act") for head, _ in contents("out").values())


@pytest.mark.full
def test_an_agent_built_on_the_real_mcp_client():
    Path("agent.py").write_text(
        "import asyncio, json, re, sys\n"
        "from mcp import Client\n"
        "async def main(url, order):\n"
        "    async with Client(url) as client:\n"
        "        await client.call_tool('get_order', {'order': order})\n"
        "        await client.call_tool('ship', {'order': order})\n"
        "        await client.call_tool('finish', {'status': 'done', 'items': [{'ref': order, 'state': 'done'}]})\n"
        "url = json.load(open(sys.argv[1]))['mcpServers']['workplace']['url']\n"
        "asyncio.run(main(url, re.search('ORD-[0-9]+', sys.stdin.read())[0]))\n"
    )
    assert played(f"{shlex.quote(sys.executable)} agent.py {{mcp_config}}")[1].reward == 1


@pytest.mark.full
def test_killing_the_run_ends_the_agents_processes(shop):
    agent = f"command:{plain('leave_a_daemon,hang')}"
    with subprocess.Popen([*SECONDWEEK, "run", shop, "--agent", agent, "--workers", "1"]) as run:
        try:
            wait_until(lambda: Path("daemon").exists() and Path("daemon").read_text(), run)
            assert daemon_is_alive()
        finally:
            run.kill()
    wait_until(lambda: not daemon_is_alive())
