"""A run as files in Harbor's Agent Trajectory Interchange Format."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from secondweek._agents import chat, kinds
from secondweek._agents.baselines import BASELINES
from secondweek._environment import Environment
from secondweek._errors import SecondweekError
from secondweek._export.folder import Exported, chosen, drafting, slug, write_json
from secondweek._export.turns import Json, Turn, call_id, chat_tools, scores, turns
from secondweek._loading import load
from secondweek._runs import Head, Run
from secondweek._runs.settings import Manifest, agent_name
from secondweek._workplace.record import Record
from secondweek._workplace.seat import Usage

SCHEMA = "ATIF-v1.8"
FORMAT = 1  # of what stands under `extra`
_NO_RECORD = "No record of this episode survives."


def export_atif(run: Run, out: Path | None, progress: Callable[[int, int], None]) -> Exported:
    episodes = list(run)
    if not episodes:
        raise SecondweekError(f"{run.path} holds no episode yet. Run some first.")
    out = chosen(out, f"{slug(run.path.resolve().name)}-atif")
    env, warnings = _environment(run.manifest), run.warnings
    if env is None:
        warnings.append("The run's environment has changed or is gone, so the files list no tool definitions.")
    with drafting(out) as draft:
        for done, stored in enumerate(episodes, 1):
            head = stored.head
            name = f"{head.number:05}.{head.attempt}-{slug(head.id)}.json"
            record = run.record(stored)
            write_json(draft / name, trajectory(run.manifest, head, record, _tools(env, record) if env else []))
            progress(done, len(episodes))
    counts = {"episodes": len(episodes), "void": sum(stored.head.is_void for stored in episodes)}
    return Exported(out, counts, tuple(warnings))


def trajectory(manifest: Manifest, head: Head, record: Record, tools: list[Json]) -> Json:
    """ATIF has no field for a reward, so the verdict is under `extra`."""
    spec, verdict = manifest.settings.agent, head.verdict
    steps: list[Json] = [{"source": m["role"], "message": m["content"]} for m in record.messages]
    scripted = {"llm_call_count": 0} if spec in BASELINES else {}
    for turn in turns(record):
        steps.append(_step(turn) | scripted)
        steps += [] if turn.reply is None else [{"source": "user", "message": turn.reply}]
    steps = steps or [{"source": "system", "message": _NO_RECORD}]  # ATIF wants one at least
    return {
        "schema_version": SCHEMA,
        "session_id": head.id,
        "agent": _agent(manifest) | ({"tool_definitions": tools} if tools else {}),
        "steps": [{"step_id": number} | step for number, step in enumerate(steps, 1)],
        "final_metrics": {"total_steps": len(steps)} | _usage(head.usage),
        "extra": {
            "format": FORMAT,
            **scores(verdict),
            "void": verdict.void,
            "scored_as": verdict.scored_as,
            "reasons": [asdict(reason) for reason in verdict.reasons],
            "stop": head.stop,
            "episode": head.label,
            "task": {"id": head.task.id, "pair": head.task.pair, **asdict(head.task)},
            "digests": asdict(head.digests),
        },
    }


def _agent(manifest: Manifest) -> Json:
    """A command line or an address may be private, so only its kind is named."""
    spec = manifest.settings.agent
    agent: Json = {"name": agent_name(spec), "version": manifest.agent_digest or manifest.made_by}
    if chat.is_model(spec):
        provider, _, model = chat.model_of(spec).partition(":")
        agent["name"] = "secondweek" if chat.model_of(spec) == spec else "secondweek-swarm"
        agent["model_name"] = provider if provider == "manual" else model
    elif kinds.is_outside(spec):
        agent["name"] = spec.partition(":")[0]
    return agent | ({"extra": {"playbook_digest": manifest.playbook_digest}} if manifest.playbook_digest else {})


def _step(turn: Turn) -> Json:
    step: Json = {"source": "agent", "message": turn.text}
    if turn.calls:
        step["tool_calls"] = [
            {"tool_call_id": call_id(call), "function_name": call.tool, "arguments": call.arguments}
            for call in turn.calls
        ]
        results = [
            {
                "source_call_id": call_id(call),
                "content": call.result.text,
                "extra": {"step": call.index, "status": call.status, "is_error": call.result.is_error},
            }
            for call in turn.calls
        ]
        step["observation"] = {"results": results}
    return step


def _usage(usage: Usage) -> Json:
    tokens = {"total_prompt_tokens": usage.input_tokens, "total_completion_tokens": usage.output_tokens}
    cost = {"total_cost_usd": usage.cost_microdollars / 1e6} if usage.cost_microdollars else {}
    return {} if usage == Usage() else tokens | cost


def _tools(env: Environment, record: Record) -> list[Json]:
    if record.lead or getattr(env, "is_from_logs", False):  # a drill offers only some, and each logged task its own
        with env.start(record.task) as episode:
            return chat_tools(episode.tools)
    return [] if record.task.drill else chat_tools(json.loads(env._workplace.tools_json))


def _environment(manifest: Manifest) -> Environment | None:
    """For the tools, which a record does not hold. Those of another version of the world would mislead."""
    try:
        env = load(manifest.settings.environment)
        is_same = env.digests.world == manifest.digests.world
    except SecondweekError:
        return None
    return env if is_same else None
