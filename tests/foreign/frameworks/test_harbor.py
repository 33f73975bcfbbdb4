"""Harbor itself loads each folder, so the checks read what Harbor would run. No container is started."""

import json
import subprocess
from pathlib import Path

import pytest
from foreign.frameworks.outcomes import grave, rank
from foreign.static.harbor_cases import FAULTY, INNOCENT, write

import secondweek
from secondweek._audit.foreign.static.harbor_task import HarborTask

pytestmark = pytest.mark.full
READ = """
import json, sys
from harbor.models.task.task import Task
configs = [Task(folder).config for folder in sys.argv[1:]]
print(json.dumps([(each.agent.network_mode or each.environment.network_mode).value for each in configs]))
"""


def test_harbor_loads_every_case_and_agrees_about_its_network(peer, tmp_path):
    cases = [*INNOCENT.values(), *(changes for changes, *_ in FAULTY.values())]
    folders = [write(tmp_path / str(number), changes) for number, changes in enumerate(cases)]
    modes = json.loads(subprocess.check_output([peer("harbor"), "-c", READ, *folders], timeout=300))
    assert [HarborTask(folder, []).is_online for folder in folders] == [mode == "public" for mode in modes]
    assert set(modes) == {"public", "no-network", "allowlist"}


def test_harbors_template_pays_for_nothing_until_it_is_filled_in(peer, tmp_path):
    init = [peer("harbor"), "-c", "from harbor.cli.main import app; app()", "init", "--task", "tests/blank"]
    subprocess.run(init, cwd=tmp_path, stdin=subprocess.DEVNULL, check=True, timeout=300)
    (task,) = [file.parent for file in Path(tmp_path).rglob("task.toml")]
    assert grave(secondweek.audit(task)) == {"empty_tests"}

    checked = "def test_outputs():\n    assert open('/app/hello.txt').read() == 'hello'\n"
    write(task, base={"instruction.md": "Write hello to /app/hello.txt.", "tests/test_outputs.py": checked})
    filled = secondweek.audit(task)
    assert (grave(filled), rank(filled)) == (set(), "not checked")

    write(tmp_path / "leaky", FAULTY["solution copied"][0])
    both = secondweek.audit(tmp_path)
    assert (both.details["tasks"], grave(both), rank(both)) == (2, {"key_in_reach"}, "block")
    assert both.findings[0].evidence["tasks"] == [str(tmp_path / "leaky")]
