import pytest

from secondweek import SecondweekError, sandbox


def test_without_bubblewrap_it_names_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SecondweekError, match="apt-get install bubblewrap"):
        sandbox.require()


@pytest.mark.parametrize("path", ["/etc/x", "../x", "a/../../x", "", "a//b", "a\0", "taken/x", "x" * 300])
def test_a_path_must_be_plain_and_relative(path):
    with pytest.raises(SecondweekError, match="plain relative path"):
        sandbox.run("true", {path: "", "taken": ""})


@pytest.mark.parametrize(
    ("command", "files", "mend"),
    [("a\0", {}, "no NUL"), ("true", {"a": b"x"}, "must be text"), ("true", {"a": "x" * 2**25}, "disk_bytes")],
    ids=["nul", "bytes", "large"],
)
def test_bad_input_gets_its_mend(command, files, mend):
    with pytest.raises(SecondweekError, match=mend):
        sandbox.run(command, files)


def test_a_limit_cannot_be_switched_off():
    with pytest.raises(SecondweekError, match="disk_bytes"):
        sandbox.Limits(disk_bytes=0)
