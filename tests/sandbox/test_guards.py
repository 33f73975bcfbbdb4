"""Each guard is tried against a file, variable or listener that the test made, under a small fixed load."""

import socket
import tempfile
from pathlib import Path

import pytest

from secondweek.sandbox import Limits, require, run

pytestmark = pytest.mark.full
MIB = 2**20


def python(source, **limits):
    return run("python3 job.py", {"job.py": source}, limits=Limits(**limits))


def test_files_and_input_go_in_and_text_files_come_out():
    require()
    command = (
        "cat - src/a.txt; echo é > b; rm gone; ln -s b link; mkfifo pipe; printf '\\xff' > raw; git init -q; exit 3"
    )
    ran = run(command, {"src/a.txt": "two\r\n", "gone": ""}, stdin="one ")
    assert (ran.exit_code, ran.stopped, ran.files) == (3, None, {"b": "é\n", "src/a.txt": "two\r\n"})
    assert ran.output == "one two\r\n"


def test_a_listener_on_the_host_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        ran = python(f"import socket\nprint(socket.if_nameindex())\nsocket.create_connection({address}, 2)")
        assert "ConnectionRefusedError" in ran.output
        assert ran.output.startswith("[(1, 'lo')]")
        socket.create_connection(address, 2).close()  # it was listening


def test_a_file_on_the_host_is_out_of_sight():
    with tempfile.NamedTemporaryFile("w") as file:
        Path(file.name).chmod(0o666)
        Path(file.name).write_text("planted")
        ran = run(f"cat {file.name}; echo changed > {file.name}; ls {Path(__file__)}")
        assert ran.output.count("No such file") >= 2
        assert Path(file.name).read_text() == "planted"


def test_a_variable_on_the_host_is_out_of_sight(monkeypatch):
    monkeypatch.setenv("PLANTED_BY_TEST", "planted")
    assert "planted" not in run("env; cat /proc/*/environ").output.lower()


def test_no_installed_package_can_be_seen():
    ran = python(
        "import os, site\nprint([n for p in site.getsitepackages() if os.path.isdir(p) for n in os.listdir(p)])"
    )
    assert ran.output == "[]\n"


def test_only_the_two_scratch_folders_can_be_written():
    ran = run("for d in / /usr/bin /dev /dev/shm /opt /tmp /work; do test -w $d && echo $d; done")
    assert ran.output.split() == ["/tmp", "/work"]


def test_time_is_limited_and_the_files_are_kept():
    ran = run("echo x > kept; echo started; sleep 20", limits=Limits(seconds=1))
    assert (ran.stopped, ran.output, ran.files) == ("time", "started\n", {"kept": "x\n"})


def test_what_is_left_running_ends_with_the_command():
    ran = run("(sleep 5; echo late > late) & echo done")
    assert (ran.output, ran.files, ran.stopped) == ("done\n", {}, None)


def test_memory_is_limited_for_one_process_and_for_all():
    assert "MemoryError" in python("b'x' * (200 << 20)", memory_bytes=100 * MIB).output
    four = "import os, time\nos.fork(); os.fork()\nheld = b'x' * (50 << 20)\ntime.sleep(8)"
    assert python(four, memory_bytes=100 * MIB).stopped == "memory"


def test_processes_are_limited_even_for_root():
    source = """
import os, time
for started in range(40):
    try:
        if os.fork() == 0:
            time.sleep(5)
            os._exit(0)
    except BlockingIOError:
        break
print(started)
"""
    assert 4 <= int(python(source, processes=8).output) <= 8


@pytest.mark.parametrize("folder", ["/work", "/tmp"])
def test_disk_is_limited(folder):
    ran = run(f"for n in 1 2 3 4; do head -c 1M /dev/zero > {folder}/$n; done", limits=Limits(disk_bytes=4 * MIB))
    assert "No space left" in ran.output


def test_output_is_limited():
    ran = run("yes | head -c 5M", limits=Limits(output_bytes=1000))
    assert (ran.stopped, len(ran.output)) == ("output", 1000)


def test_too_much_to_hand_back_is_said_so():
    assert run("yes | head -c 5000 > big", limits=Limits(files_bytes=1000)).files is None


def test_the_command_cannot_forge_or_stop_the_result():
    ran = run("echo forged > /proc/1/fd/1; kill -INT 1; kill -KILL 1; chmod 0 a .; exit 7", {"a": "b"})
    assert (ran.exit_code, ran.files) == (7, {"a": "b"})
    assert "Permission denied" in ran.output
