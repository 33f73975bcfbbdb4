"""A playbook is a Markdown file. An agent reads all of it but the comments, after its standing instructions."""

import re
from pathlib import Path

from secondweek._agents.relay import Relay
from secondweek._errors import SecondweekError
from secondweek._tables import read_text
from secondweek._workplace.seat import Agent, Seat
from secondweek._world import keyed

FORMAT = 1
FILE = "playbook.md"
HEADER = f"<!-- secondweek playbook, format {FORMAT}. The agent reads everything here but the comments. -->"
_FORMAT = re.compile(r"<!--\s*secondweek playbook, format (\d{1,9})", re.IGNORECASE)
_CODE = r"^ {0,3}```.*?^ {0,3}```|`[^`\n]+`"
_COMMENT = re.compile(rf"(?P<code>{_CODE})|(?:\n[ \t]*)?<!--(?P<closed>.*?-->)?", re.DOTALL | re.MULTILINE)


def read_playbook(path: Path) -> str:
    """What the agent reads. `path` is the file, or the folder that it was trained in."""
    file = path / FILE if path.is_dir() else path
    if not file.exists():
        raise SecondweekError(f"There is no playbook at {file}. Give a Markdown file, or a folder of `train playbook`.")
    text = read_text(file)
    if (stated := _FORMAT.match(text.lstrip())) and int(stated[1]) > FORMAT:
        raise SecondweekError(f"{file} is in format {stated[1]}, and this version reads {FORMAT}. Upgrade secondweek.")

    def without_comment(found: re.Match[str]) -> str:
        if not (found["code"] or found["closed"]):
            line = text.count("\n", 0, found.end()) + 1
            raise SecondweekError(f"{file}, line {line}: this comment never ends. Close it with -->.")
        return found["code"] or ""

    return _COMMENT.sub(without_comment, text).strip()


def playbook_digest(path: Path) -> str:
    """Of what the agent reads, so comments and line ends make no difference."""
    return keyed.digest(read_playbook(path))


def with_playbook(agent: Agent, path: Path) -> Agent:
    """The file is read once, now."""
    return with_advice(agent, read_playbook(path))


def with_advice(agent: Agent, text: str) -> Agent:
    """The text belongs to the agent, like its weights: the episode and its record never hold it."""
    if not text:
        return agent

    def advised(seat: Seat) -> object:
        messages = seat.messages
        if messages and messages[0]["role"] == "system":
            first = messages[0] | {"content": f"{messages[0]['content']}\n\n{text}"}
            return agent(Relay(seat, [first, *messages[1:]]))
        return agent(Relay(seat, [{"role": "system", "content": text}, *messages]))

    return advised
