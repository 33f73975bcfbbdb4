"""Puts a project's files together in memory, and then writes all of them or none."""

import contextlib
import importlib.util
import keyword
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from string import Template

from secondweek._audit.native.auditor import UNFINISHED
from secondweek._errors import SecondweekError
from secondweek._loading import installed
from secondweek._scaffold import data
from secondweek._scaffold.tool_formats import read_tools
from secondweek._scaffold.tool_source import tools_module
from secondweek._scaffold.writing import Names, literal, snake
from secondweek._tables import read_text
from secondweek._workplace.workplace import Budget
from secondweek._world.keyed import Refs

_TEMPLATES = Path(__file__).parent / "templates"
_AT_THE_TOP = {"pyproject.toml": "pyproject.toml", "README.md": "README.md", "test_audit.py": "tests/test_audit.py"}


@dataclass(frozen=True)
class Sources:
    prompt: Path | None = None
    tools: Sequence[Path] = ()
    policies: Sequence[Path] = ()
    tables: Sequence[Path] = ()

    def __bool__(self) -> bool:
        return bool(self.prompt or self.tools or self.policies or self.tables)


@dataclass
class Project:
    name: str
    files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def unfinished(self) -> int:
        return sum(text.count(UNFINISHED) for name, text in self.files.items() if name.endswith((".py", ".md", ".sql")))

    def add(self, name: str, text: str) -> None:
        self.files[_AT_THE_TOP.get(name, f"src/{self.name}/{name}")] = text


def create(folder: Path, sources: Sources) -> Project:
    if (folder.exists() or folder.is_symlink()) and (not folder.is_dir() or any(folder.iterdir())):
        raise SecondweekError(f"{folder} is already there, and is not an empty folder. Give a new or empty one.")
    project = Project(package_name(folder.resolve().name))
    slots = {"name": project.name, "todo": UNFINISHED}
    if sources:
        slots |= _add_sources(project, sources)
    for kind in ("common", "own" if sources else "example"):
        for template in sorted((_TEMPLATES / kind).glob("*.tmpl")):
            project.add(template.stem, Template(template.read_text(encoding="utf-8")).substitute(slots))
    _write(folder, project.files)
    return project


def package_name(folder_name: str) -> str:
    """One that pip and Python take, and that hides no module or environment."""
    name = snake(folder_name) or "my_env"
    name = f"env_{name}" if name[0].isdigit() else name
    while _is_taken(name):
        name += "_env"
    return name


def _is_taken(name: str) -> bool:
    if keyword.iskeyword(name) or name in (*sys.stdlib_module_names, *sys.modules, *installed(), "test", "tests"):
        return True
    spec = importlib.util.find_spec(name)
    return spec is not None and spec.origin is not None


def _add_sources(project: Project, sources: Sources) -> dict[str, str]:
    """Users' text goes in .txt and .jsonl files, which are never run, nor searched for the marker."""
    project.add("briefing.txt", _prose(sources.prompt) if sources.prompt else "")
    tools = []
    for path in sources.tools:
        found, notes = read_tools(path)
        tools += found
        project.notes += notes
    try:
        source, notes = tools_module(tools)
    except SecondweekError as error:
        raise SecondweekError(f"{', '.join(map(str, sources.tools))}: {error}") from None
    project.add("tools.py", source)

    refs = Refs(project.name)
    converted = data.convert(sources.tables, refs)
    project.notes += [*notes, *converted.notes]
    for table, rows in converted.rows.items():
        project.add(f"data/{table}.jsonl", rows)

    names, policies, longest = Names(), "", 0
    for path in sources.policies:
        text, file = _prose(path), names.claim(snake(path.stem) or "policy") + ".txt"
        heading = re.match(r"#+ +(.+)", text)
        title = heading[1].strip(" #") if heading else path.stem.replace("_", " ").encode(errors="replace").decode()
        project.add(f"policies/{file}", text)
        policies += f"    {literal(refs.new('DOC'))}: ({literal(title)}, {literal(file)}),\n"
        longest = max(longest, len(literal(text + title)))
    return {
        "policies": policies,
        "tables": converted.schema or f"\n-- {UNFINISHED}: write the tables.\n",
        "today": "{0.year}, {0.month}, {0.day}".format(date.today()),
        # A document that is cut short does not count as read.
        "result_chars": str(max(Budget().result_chars, (longest // 1000 + 3) * 1000)),
    }


def _prose(path: Path) -> str:
    return read_text(path).replace("\0", "").replace("\u00a0", " ").strip() + "\n"  # or a search would miss the words


def _write(folder: Path, files: dict[str, str]) -> None:
    made: list[Path] = []
    try:
        for name, text in files.items():
            file = folder / name
            for parent in reversed(file.parents):
                if not parent.exists():
                    parent.mkdir()
                    made.append(parent)
            with file.open("x", encoding="utf-8", newline="\n") as stream:
                made.append(file)
                stream.write(text)
    except BaseException:
        for path in reversed(made):
            with contextlib.suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise
