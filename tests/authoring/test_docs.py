import os
import re
import subprocess
import sys
from pathlib import Path

from authoring.tutorial import CODE, DOCS, blocks

from secondweek import authoring


def test_the_tutorial_runs_as_printed():
    assert len(CODE.splitlines()) < 150
    Path("parcels.py").write_text(CODE)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    codes = []
    for command, printed in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks("console")), re.MULTILINE):
        ran = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
        assert printed.strip() in ran.stdout, ran.stdout + ran.stderr
        codes.append(ran.returncode)
    assert codes == [0, 0, 0, 1]


def test_the_reference_has_every_name():
    text = (DOCS / "authoring.md").read_text("utf-8")
    assert [name for name in authoring.__all__ if not re.search(rf"`@?{name}\b", text)] == []
