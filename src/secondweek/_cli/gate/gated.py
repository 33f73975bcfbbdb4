"""What the train commands wrap their work in."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from typer import Exit

from secondweek._cli.gate.common import refusing
from secondweek._gate.needs import SliceDone
from secondweek._gate.training import watchers_for

if TYPE_CHECKING:
    from secondweek._agents.chat import ModelOptions
    from secondweek._train.session import Watcher


@contextmanager
def gated(env: str, agent: str, options: "ModelOptions | None", as_json: bool) -> Iterator[list["Watcher"]]:
    """A refusal is exit 1."""
    try:
        with refusing(as_json, allowed=False), watchers_for(env, agent, options) as watchers:
            yield watchers
    except SliceDone:
        raise Exit from None
