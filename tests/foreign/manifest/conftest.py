import json

import pytest
from runs.support import cli  # noqa: F401

GRADERS = {
    "strict.py": "def grade(answer, example):\n    return float(answer.strip() == example['reference'])\n",
    "loose.py": "def grade(answer, example):\n    return float(example['reference'] in answer)\n",
}


@pytest.fixture(autouse=True)
def graders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in GRADERS.items():
        (tmp_path / name).write_text(source)
    rows = [{"prompt": f"What is {n} + {n}?", "reference": str(2 * n)} for n in (21, 34, 58)]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
