import os
import resource
import signal
import subprocess
from pathlib import Path

from runs.support import SECONDWEEK, contents, lines_in, wait_until

from secondweek._runs import Settings, run


def start(agent, n, **more):
    arguments = ["run", "shop.py", "--agent", agent, "-n", str(n), "--workers", "2", "--out", "r"]
    return subprocess.Popen([*SECONDWEEK, *arguments], stdout=subprocess.DEVNULL, **more)


def workers():
    return [path.name.partition("-")[2] for path in Path().glob("worker-*")]


def is_alive(pid):
    try:
        os.kill(int(pid), 0)
        stat = Path(f"/proc/{pid}/stat")
        return not stat.exists() or stat.read_text().rpartition(") ")[2][0] != "Z"  # dead, but not yet collected
    except (ProcessLookupError, FileNotFoundError):
        return False


def test_a_run_killed_again_and_again_equals_an_unbroken_one():
    for target in (0, 5, 25, 45):
        with start("shop.py:slow", 160) as process:
            wait_until(lambda target=target: Path("r").exists() and len(lines_in("r")) >= target, process)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    survivors = [line for line in lines_in("r") if line.endswith(b"\n")]
    assert 44 <= len(survivors) < 160
    assert run(Settings("shop.py", "shop.py:slow", n=160), "r").played == 160 - len(survivors)
    run(Settings("shop.py", "shop.py:hasty", n=160), "unbroken", workers=1)
    assert sorted(lines_in("r")) == sorted(lines_in("unbroken"))
    assert lines_in("r")[: len(survivors)] == survivors


def test_busy_workers_die_with_their_parent():
    with start("shop.py:stuck", 2) as process:
        wait_until(lambda: len(workers()) == 2, process)
        assert all(map(is_alive, workers()))
        process.kill()
    wait_until(lambda: not any(map(is_alive, workers())))


def test_ctrl_c_stops_at_once_and_says_how_to_go_on():
    def hear_ctrl_c():  # a shell starts background jobs deaf to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start("shop.py:stuck", 2, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        wait_until(workers, process)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=90)[1]
    assert process.returncode == 2 and "--out r" in errors and "Traceback" not in errors
    assert not lines_in("r")


def test_running_out_of_room_stops_the_run_and_loses_nothing():
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    with start("reference", 20, stderr=subprocess.PIPE, text=True, preexec_fn=little_room, env=quiet) as process:
        errors = process.communicate(timeout=90)[1]
    assert process.returncode == 2 and "cannot be written" in errors and "Traceback" not in errors
    assert 0 < len(contents("r")) < 20
    for folder in ("r", "unbroken"):
        run(Settings("shop.py", "reference", n=20), folder)
    assert lines_in("r") == lines_in("unbroken")
