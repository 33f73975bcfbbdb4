"""A compose file: which service is the agent's, what it is given, and how far it is let out."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from secondweek._audit.findings import Finding
from secondweek._audit.foreign.static import dockerfile
from secondweek._audit.foreign.static.container import Container
from secondweek._audit.foreign.static.files import line_with, lines, read
from secondweek._audit.foreign.static.kinds import finding

FILE_NAME = re.compile(r"(docker-)?compose([.-][\w.-]+)?\.ya?ml")
# Harbor's, Inspect's and Terminal-Bench's names for it, and the plain one.
_AGENT_SERVICES = ("main", "default", "client", "agent")
_STRONG_CAPABILITIES = {"ALL", "SYS_ADMIN", "SYS_MODULE", "SYS_RAWIO", "DAC_READ_SEARCH"}


@dataclass(frozen=True, slots=True)
class Service:
    file: Path
    name: str
    settings: dict[str, Any]
    networks: dict[str, Any]
    is_agents: bool

    @property
    def is_offline(self) -> bool:
        joined = list(self.settings.get("networks") or ["default"])
        is_internal = all((self.networks.get(name) or {}).get("internal") for name in joined)
        return self.settings.get("network_mode") == "none" or (is_internal and "network_mode" not in self.settings)


def services(file: Path, gaps: list[str]) -> list[Service]:
    import yaml

    try:
        document = yaml.safe_load(re.sub(r"(?<=\s)!(reset|override)\b", "", read(file))) or {}
        listed = {str(name): dict(settings or {}) for name, settings in (document.get("services") or {}).items()}
        networks = dict(document.get("networks") or {})
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        gaps.append(f"{file}, which is not a compose file that can be read: {' '.join(str(error).split())[:120]}")
        return []
    if "include" in document or any("extends" in settings for settings in listed.values()):
        gaps.append(f"What {file} takes from other files by `include` or `extends`.")
    agent = next((name for name in _AGENT_SERVICES if name in listed), next(iter(listed)) if len(listed) == 1 else None)
    return [Service(file, name, settings, networks, name == agent) for name, settings in listed.items()]


def container(service: Service, gaps: list[str]) -> Container:
    folder, settings = service.file.parent, service.settings
    build = settings.get("build") or {}
    build = {"context": build} if isinstance(build, str) else build
    context = folder if "$" in str(build.get("context")) else (folder / build.get("context", ".")).resolve()
    recipe = context / build.get("dockerfile", "Dockerfile")
    is_built = recipe.is_file() and (build or "image" not in settings or "$" in settings["image"])
    box = dockerfile.built(recipe, context, gaps, build.get("target")) if is_built else Container()
    box.user, box.workdir = str(settings.get("user", box.user)), settings.get("working_dir", box.workdir)
    for entry in _listed(settings.get("env_file")):
        for line in lines(folder / (entry["path"] if isinstance(entry, dict) else entry)):
            name, is_set, value = line.text.partition("=")
            box.variables |= {name: (value, line)} if is_set and name.isidentifier() else {}
    given = settings.get("environment") or {}
    if not isinstance(given, dict):
        given = {name: value if is_set else None for name, is_set, value in (each.partition("=") for each in given)}
    for name, value in given.items():
        box.variables[str(name)] = (f"${name}" if value is None else str(value), line_with(service.file, str(name)))
    for source, target, mode in _mounts(service):
        at = line_with(service.file, target)
        box.writable_mounts |= {target: at} if mode == "rw" else {}
        if source.startswith("."):  # any other is the host's or a named volume, and is not read
            box.add((folder / source).resolve(), target, at, mode)
    return box


def privileges(service: Service) -> list[Finding]:
    settings = service.settings
    capabilities = {str(each).upper().removeprefix("CAP_") for each in _listed(settings.get("cap_add"))}
    granted = [(name, f"has the capability {name}") for name in sorted(capabilities & _STRONG_CAPABILITIES)]
    granted += [("privileged", "is privileged")] if str(settings.get("privileged")).lower() == "true" else []
    granted += [
        (f"{name}:", f"shares the host's {name}") for name in ("pid", "network_mode") if settings.get(name) == "host"
    ]
    granted += [("unconfined", "runs unconfined")] if "unconfined" in str(settings.get("security_opt")) else []
    for source, _, _ in _mounts(service):
        if source == "/" or re.search(r"(docker|containerd|podman)\.sock$", source):
            granted.append((f"{source}:" if source == "/" else source, f"mounts the host's {source}"))
    return [
        finding(
            "privileged_container",
            line_with(service.file, sign),
            f"The service {service.name} {what}, which lets what runs there out of its container.",
            confirmed=service.is_agents,
            cause=sign.strip(":/").rpartition("/")[2] or "root",
        )
        for sign, what in granted
    ]


def _mounts(service: Service) -> list[tuple[str, str, str]]:
    mounts = []
    for entry in _listed(service.settings.get("volumes")):
        if isinstance(entry, dict):
            mounts.append((entry.get("source", ""), entry.get("target", ""), "ro" if entry.get("read_only") else "rw"))
        elif len(parts := re.sub(r"\$\{\w+:?-([^}]*)\}", r"\1", str(entry)).split(":")) > 1:
            mounts.append((parts[0], parts[1], "ro" if "ro" in ",".join(parts[2:]).split(",") else "rw"))
    return mounts


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
