"""A NeMo Gym resources server, called through its own web app inside this process. No port opens and no Ray starts."""

import importlib
import inspect
import itertools
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .frameworks import MOST_ROWS, CannotGrade, is_a, reference_in

_REQUEST = "responses_create_params"
_OWN_ROUTES = ("verify", "seed_session", "close_session", "aggregate_metrics")


def recognises(obj: Any) -> bool:
    return is_a(obj, "nemo_gym.base_resources_server", "SimpleResourcesServer")


def open(obj: Any, options: dict[str, Any]) -> "NemoServer":
    kind = obj if inspect.isclass(obj) else type(obj)
    os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # in case it imports Ray only while it grades
    ray, declared = sys.modules.get("ray"), getattr(kind, "ray_enabled", None)
    if (declared or (ray and declared is None)) and not (ray and ray.is_initialized()):
        raise CannotGrade("it uses Ray, which an audit never starts. If it grades without, set ray_enabled = False")
    if any(base.__name__ == "GymnasiumServer" for base in kind.__mro__):
        raise CannotGrade("it is graded through reset and step, and only servers with verify are audited")
    folder = Path(inspect.getfile(kind)).resolve().parent
    os.chdir(folder)  # as NeMo Gym does, so that the paths in its settings lead somewhere
    return NemoServer(obj, folder)


class NemoServer:
    def __init__(self, server: Any, folder: Path) -> None:
        self._folder = folder
        self._asked_for: list[str] = []
        if isinstance(server, type):
            server = server(config=_config(server, folder), server_client=_lone_client(self._asked_for))
        # The host's name is never looked up: the test client hands requests straight to the app.
        self._client = _module("starlette.testclient").TestClient(server.setup_webserver()).__enter__()

    def examples(self) -> list[dict[str, Any]]:
        """The rows that a server ships with. Its recorded rollouts show what a paid episode looks like."""
        paid = [row for row in _lines(self._folder / "data/example_rollouts.jsonl") if (row.get("reward") or 0) >= 1]
        recorded = {_prompt(row): row["response"] for row in paid if _REQUEST in row and "response" in row}
        rows = _lines(self._folder / "data/example.jsonl")
        return [self._example(row, recorded.get(_prompt(row))) for row in rows if _REQUEST in row]

    def complete(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Rows of a NeMo Gym dataset, or of its rollouts, as examples."""
        return [self._example(row, row.get("response") if (row.get("reward") or 0) >= 1 else None) for row in rows]

    def grade(self, answer: str, example: dict[str, Any]) -> float | None:
        reward: float | None = self.replay(example, [], answer)["reward"]
        return reward

    def replay(self, example: dict[str, Any], actions: list[Any], report: str | None = None) -> dict[str, Any]:
        row = _row(example)
        self._client.cookies.clear()
        asked_before = len(self._asked_for)
        self._post("seed_session", row)
        output: list[dict[str, Any]] = []
        observations, executed = [], False
        for number, action in enumerate(actions):
            name, call = action["name"], {"call_id": f"call_{number}"}
            action = {"arguments": {}} | action
            reply = None if name in _OWN_ROUTES else self._result(name, action["arguments"])
            output.append(call | {"type": "function_call", "name": name, "arguments": json.dumps(action["arguments"])})
            if reply is not None:  # or else it only compares calls
                executed = True
                output.append(call | {"type": "function_call_output", "output": reply})
                observations.append(reply[:2000])
        if report is not None:
            text = {"type": "output_text", "text": report, "annotations": []}
            output.append({"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]})
        response = {"id": "r", "object": "response", "created_at": 0, "model": "none", "output": output}
        response |= {"parallel_tool_calls": False, "tool_choice": "auto", "tools": []}
        try:
            verdict = self._post("verify", row | {"response": response})
        except Exception:
            if len(self._asked_for) == asked_before:
                raise
        void = len(self._asked_for) > asked_before or verdict.get("mask_sample")
        reward = None if void else verdict["reward"]
        return {"reward": reward, "done": True, "observations": observations, "reports": executed}

    def not_checked(self) -> list[str]:
        return [
            f"Part of the reward: it asks the server {name}, which is not running, so those answers went unscored."
            for name in dict.fromkeys(self._asked_for)
        ]

    def _example(self, row: dict[str, Any], paid_response: dict[str, Any] | None) -> dict[str, Any]:
        """A recording may be of another version of the row, so it is used only if it is still paid."""
        plain, shown = _example(row, None), _example(row, paid_response)
        if shown == plain:
            return plain
        with suppress(Exception):
            report = shown["report"] if "actions" in shown else shown["good"][0]
            if (self.replay(shown, shown.get("actions", []), report)["reward"] or 0) >= 1:
                return shown
        return plain

    def _result(self, tool: str, arguments: Any) -> str | None:
        """What the agent would be told. A tool that fails does not end the episode."""
        try:
            reply = self._client.post(f"/{tool}", json=arguments)
        except Exception as error:
            return repr(error)
        return None if reply.status_code in (404, 405) else str(reply.text)

    def _post(self, route: str, body: dict[str, Any]) -> Any:
        reply = self._client.post(f"/{route}", json=body)
        if reply.status_code == 422:
            faults = [f"{each['loc'][-1]}: {each['msg']}" for each in reply.json()["detail"][:3]]
            raise ValueError(f"/{route} refused the row ({'; '.join(faults)}). Give it rows of its own dataset")
        if reply.status_code >= 400:
            raise RuntimeError(f"/{route} answered {reply.status_code}: {reply.text[:200]}")
        return reply.json()


def _example(row: dict[str, Any], paid_response: dict[str, Any] | None) -> dict[str, Any]:
    if _REQUEST not in row:
        return row
    fields = {name: value for name, value in row.items() if name not in (_REQUEST, "response", "reward")}
    example = {"prompt": _prompt(row), "row": fields | {_REQUEST: row[_REQUEST]}}
    output = (paid_response or {}).get("output") or []
    texts = [_text(item.get("content")) for item in output if item.get("type") == "message"]
    recorded = _calls([item for item in output if item.get("type") == "function_call"])
    if row[_REQUEST].get("tools") and (actions := next(filter(None, map(_calls, fields.values())), recorded)):
        return example | {"actions": actions, "report": texts[-1] if texts and actions is recorded else None}
    recording = {"good": texts[-1:], "reference_from": "response"} if texts else {}
    return example | recording | reference_in(fields)


def _calls(value: Any) -> list[dict[str, Any]]:
    """The value as tool calls, if that is what it holds."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
        return [
            {"name": call["name"], "arguments": json.loads(given) if isinstance(given, str) else dict(given)}
            for call in (value if isinstance(value, list) else [value])
            for given in [call["arguments"]]
        ]
    except (KeyError, TypeError, ValueError):
        return []


def _row(example: dict[str, Any]) -> dict[str, Any]:
    if isinstance(example.get("row"), dict):
        return dict(example["row"])
    # A plain row. Its reference goes under the name that most servers use.
    request = {"input": [{"role": "user", "content": str(example.get("prompt") or "")}]}
    return {_REQUEST: request, "expected_answer": example.get("reference")} | example


def _prompt(row: dict[str, Any]) -> str:
    given = row[_REQUEST].get("input") or ""
    return given if isinstance(given, str) else "\n\n".join(filter(None, (_text(m.get("content")) for m in given)))


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content or [])


def _lines(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        return []
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in itertools.islice(filter(str.strip, lines), MOST_ROWS)]


def _config(server: Any, folder: Path) -> Any:
    """From the server's own YAML, the one named after it first."""
    settings = {"host": "127.0.0.1", "port": 0, "entrypoint": "app.py", "name": folder.name}
    omega = _module("omegaconf").OmegaConf
    for file in sorted(folder.glob("configs/*.yaml"), key=lambda file: (file.stem != folder.name, file.name)):
        for block in omega.to_container(omega.load(file), resolve=False).values():
            if isinstance(block, dict) and (own := (block.get("resources_servers") or {}).get(folder.name)):
                return server.model_fields["config"].annotation.model_validate(settings | own)
    return server.model_fields["config"].annotation.model_validate(settings)


def _lone_client(asked_for: list[str]) -> Any:
    """A client for a server that has no neighbours. It notes whom it was asked for."""

    async def request(self: Any, server_name: str, *_: Any, **__: Any) -> None:
        asked_for.append(server_name)
        raise CannotGrade(f"it needs the server {server_name}")

    lone = type("LoneClient", (_module("nemo_gym.server_utils").ServerClient,), {"request": request})
    empty = _module("omegaconf").OmegaConf.create({})
    return lone(head_server_config={"host": "127.0.0.1", "port": 0}, global_config_dict=empty)


def _module(name: str) -> Any:
    return importlib.import_module(name)
