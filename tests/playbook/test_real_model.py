"""SmolLM2-135M writes poor lessons. This tests that a real server holds it to an edit that can be read."""

import runpy
from pathlib import Path

import pytest

from secondweek._agents.chat import ModelOptions
from secondweek._train.playbook.checks import ENTRY_CHARS
from secondweek._train.playbook.prompts import prompt
from secondweek._train.playbook.reflecting import edit_in, open_reflector
from secondweek._train.playbook.transcripts import Transcript

pytestmark = pytest.mark.full
llama_server = runpy.run_path(str(Path(__file__).parents[2] / "scripts/llama_server.py"))["llama_server"]


def test_a_small_model_reflects_under_the_schema():
    shown = tuple(Transcript(("USER: Pay the bill.",), (work,)) for work in ("CALL: pay", "CALL: wait"))
    with llama_server() as url:
        reflect = open_reflector("openai:smollm2", ModelOptions(base_url=url, constrained=True, temperature=0))
        reply, tokens = reflect(prompt((), shown, (1, 0), (), ["add"], 1000), ["add"])
    edit = edit_in(reply)
    assert tokens > 200 and edit.action == "add" and len(edit.text) <= ENTRY_CHARS
