"""Follows a Dockerfile to its last stage, without building it."""

import copy
import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from secondweek._audit.foreign.static import shell
from secondweek._audit.foreign.static.container import Container, Held
from secondweek._audit.foreign.static.files import Line, lines, walk

_HEREDOC = re.compile(r"(?<!<)<<-?\s*([\"']?)([A-Za-z_]\w*)\1")
_LETS_ALL_WRITE = re.compile(r"[0-7]?[0-7][0-7][2367]|(a|[ug]*o[ug]*)\+\w*w\w*")
_VARIABLE = re.compile(r"\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)")


def built(
    dockerfile: Path, context: Path, gaps: list[str], stage: str | None = None, wider: Path | None = None
) -> Container:
    """`wider`: the context that the author may have meant, for what is not in `context`."""
    stages: dict[str, Container] = {}
    box, arguments = Container(), dict[str, str]()
    ignored = _ignore_rules(dockerfile, context)
    for verb, rest, body, at in _instructions(dockerfile):
        known = arguments | {name: value for name, (value, _) in box.variables.items()}
        rest = _VARIABLE.sub(lambda use, known=known: known.get(use[1] or use[3], use[2] or use[0]), rest)  # type: ignore[misc]
        flags = dict(re.findall(r"(?:^|\s)--(\w+)=(\S+)", rest))
        given = _words(re.sub(r"^(--\S+\s+)+", "", rest)) or [""]
        if verb == "FROM":
            box = copy.deepcopy(stages.get(given[0].lower(), Container()))
            stages[str(len({id(each) for each in stages.values()}))] = box
            stages |= {given[2].lower(): box} if len(given) > 2 else {}
        elif verb in ("ENV", "ARG"):
            pairs = [(given[0], " ".join(given[1:]))] if "=" not in given[0] else [w.partition("=")[::2] for w in given]
            if verb == "ARG":
                arguments |= {name: value for name, value in pairs if value}
            else:
                box.variables |= {name: (value, at) for name, value in pairs}
        elif verb == "WORKDIR":
            box.workdir = box.absolute(given[0])
        elif verb == "USER":
            box.user = given[0]
        elif verb == "RUN":
            _run(box, re.sub(r"^(--\S+\s+)+", "", rest), body, at)
        elif verb in ("COPY", "ADD") and len(given) > 1:
            before = dict(box.files)
            if body is not None:
                box.files[box.absolute(given[-1])] = Held(at, written=body)
            elif "from" in flags:
                _copy_between(stages.get(flags["from"].lower(), Container()), box, given[:-1], given[-1], top="/")
            else:
                for pattern in given[:-1]:
                    is_outside = wider and not _sources(context, pattern) and _sources(wider, pattern)
                    box.is_guessed |= bool(is_outside)
                    _copy_in(box, wider if wider and is_outside else context, pattern, given, ignored, at, gaps)
            for path in (path for path, held in box.files.items() if before.get(path) is not held):
                box.owners[path] = flags.get("chown", "root").partition(":")[0]
                box.private |= {path} if _shuts_out(flags.get("chmod", "")) else set()
    return stages.get((stage or "").lower(), box)


def _instructions(dockerfile: Path) -> Iterator[tuple[str, str, str | None, Line]]:
    remaining = iter(lines(dockerfile))
    for line in remaining:
        if not line.text or line.text.startswith("#"):
            continue
        text = line.text
        while text.endswith("\\") and (more := next(remaining, None)):
            text = text if not more.text or more.text.startswith("#") else f"{text[:-1]} {more.text}"
        verb, rest = (*text.split(None, 1), "")[:2]
        body = None
        if verb.upper() in ("RUN", "COPY", "ADD") and (heredoc := _HEREDOC.search(rest)):
            body = ""
            for each in remaining:
                if each.text == heredoc[2]:
                    break
                body += each.text + "\n"
        yield verb.upper(), rest, body, Line(dockerfile, line.number, text)


def _words(text: str) -> list[str]:
    if text.startswith("["):
        with suppress(ValueError):
            return list(map(str, json.loads(text)))
    return shell.words(_HEREDOC.sub("heredoc", text))


def _copy_in(
    box: Container,
    context: Path,
    pattern: str,
    given: list[str],
    ignored: list[tuple[bool, re.Pattern[str]]],
    at: Line,
    gaps: list[str],
) -> None:
    *patterns, target = given
    sources = _sources(context, pattern)
    if not sources or re.search(r"\.(tar(\.\w+)?|tgz|zip)$", pattern):
        gaps.append(f"What is inside {pattern}, which {at.file}:{at.number} brings into the image.")
    for source in sources:
        is_into = len(patterns) > 1 or target.endswith(("/", ".")) or _is_folder(box, target)
        path = box.absolute(f"{target}/{source.name}" if source.is_file() and is_into else target)
        for file in walk(source):
            relative = file.relative_to(context).as_posix()
            if not next((excludes for excludes, rule in reversed(ignored) if rule.match(relative)), False):
                box.files[posixpath.normpath(f"{path}/{file.relative_to(source)}")] = Held(at, file)


def _sources(context: Path, pattern: str) -> list[Path]:
    name = posixpath.normpath(f"/{pattern}").lstrip("/")  # the build cannot leave its context
    return sorted(context.glob(re.sub(r"\*+", "*", name))) if name else [context]


def _copy_between(giver: Container, box: Container, patterns: list[str], target: str, top: str) -> None:
    for pattern in patterns:
        source = posixpath.normpath(posixpath.join(top, pattern))
        for path in giver.under(source):
            is_inside = path.startswith(source.rstrip("/") + "/")
            is_into = target.endswith(("/", ".")) or path != source or _is_folder(box, target)
            name = posixpath.relpath(path, source) if is_inside else posixpath.basename(path) if is_into else "."
            box.files[box.absolute(f"{target}/{name}")] = giver.files[path]


def _run(box: Container, script: str, body: str | None, at: Line) -> None:
    workdir = box.workdir
    is_script = body is not None and script.startswith("<<")
    for text in (body or "").split("\n") if is_script else [_HEREDOC.sub("", script)]:
        for command in shell.commands(text):
            box.commands.append(Line(at.file, at.number, " ".join(command)))
            name, given, output = command[0], shell.operands(command), shell.redirected(command)[1]
            if output and name in ("echo", "printf", "cat"):
                box.files[box.absolute(output)] = Held(at, written=(body or "") if name == "cat" else " ".join(given))
            elif name == "cd" and given:
                box.workdir = box.absolute(given[0])
            elif name == "chmod" and given and _shuts_out(given[0]):
                box.private |= {path for each in given[1:] for path in (box.absolute(each), *box.under(each))}
            elif name == "chmod" and given and _LETS_ALL_WRITE.fullmatch(given[0]):
                box.shared |= {path for each in given[1:] for path in (box.absolute(each), *box.under(each))}
            elif name == "chown" and given:
                paths = [path for each in given[1:] for path in (box.absolute(each), *box.under(each))]
                box.owners |= dict.fromkeys(paths, given[0].partition(":")[0])
            elif name in ("rm", "shred", "cp", "mv"):
                doomed = {"cp": [], "mv": given[:-1]}.get(name, given)
                gone = {path for each in doomed for path in box.under(each)}
                if name in ("cp", "mv") and len(given) > 1:
                    _copy_between(box, box, given[:-1], given[-1], top=box.workdir)
                box.files = {path: held for path, held in box.files.items() if path not in gone}
    box.workdir = workdir


def _is_folder(box: Container, target: str) -> bool:
    path = box.absolute(target)
    return path in (box.workdir, "/tmp", "/opt") or any(each.startswith(f"{path}/") for each in box.files)


def _shuts_out(mode: str) -> bool:
    return bool(re.fullmatch(r"0?[0-7][0-7]0|[ugo]*o[ug]*(-r\w*|=)", mode))


def _ignore_rules(dockerfile: Path, context: Path) -> list[tuple[bool, re.Pattern[str]]]:
    """Whether each rule excludes, and what it matches. The last match decides."""
    own = dockerfile.with_name(f"{dockerfile.name}.dockerignore")
    rules = []
    for line in lines(own if own.exists() else context / ".dockerignore"):
        if line.text and not line.text.startswith("#"):
            pattern = re.escape(posixpath.normpath(line.text.lstrip("!")).strip("/"))
            for glob, meaning in ((r"\*\*/", "(.+/)?"), (r"\*\*", ".+"), (r"\*", "[^/]*"), (r"\?", "[^/]")):
                pattern = pattern.replace(glob, meaning)
            rules.append((not line.text.startswith("!"), re.compile(f"{pattern}(/|$)")))
    return rules
