"""An environment as a verifiers taskset, with the harness that plays it: `vf-eval secondweek-verifiers`."""

# ruff: noqa: E402
from secondweek._extras import need

need("verifiers", "verifiers")

import asyncio
from collections.abc import Iterator
from typing import Any, Literal

import verifiers.v1 as vf

from secondweek._errors import SecondweekError
from secondweek._interop import blame, trial
from secondweek._interop.conversation import Conversation
from secondweek._interop.interception import Intercepted

__all__ = ["WorkplaceEnv", "WorkplaceHarness", "WorkplaceTaskset"]

_KEY = "secondweek"


class WorkplaceData(vf.TaskData):
    source: str  # an installed name or a path, which a worker process loads again
    row: dict[str, Any]


class WorkplaceTaskConfig(vf.TaskConfig):
    score: Literal["auto", "reward", "signal"] = "auto"
    """What `trace.reward` is. `auto`: the signal under the training client, and otherwise the reward."""


class WorkplaceTask(vf.Task[WorkplaceData, vf.State, WorkplaceTaskConfig]):
    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if not isinstance(trace.agent.config.harness, WorkplaceHarnessConfig):
            raise SecondweekError("Only this taskset's own harness has its tools. Leave out --env.agent.harness.id.")

    @vf.reward
    async def reward(self, trace: vf.Trace) -> float:
        result = trace.info[_KEY]
        trace.metrics.update({name: None if result["void"] else float(result[name]) for name in trial.FIGURES})
        if result["void"]:
            # The reward stays None, but `trace.reward` reads that as 0. Only an error keeps a trace out of training.
            raise vf.TaskError(f"Void: {result['void']}")
        score = self.config.score
        if score == "auto":
            score = "signal" if result["training"] else "reward"
        return float(result[score])


class WorkplaceConfig(vf.TasksetConfig):
    env: str = "finance"
    """An installed environment's name, or a path."""
    n: int = 100
    split: str = "train"
    layers: str = "all"
    seed: int = 0
    families: str | None = None
    """Names with commas between."""
    clean_room: bool = False
    drill: str | None = None
    task: WorkplaceTaskConfig = WorkplaceTaskConfig()


class WorkplaceTaskset(vf.Taskset[WorkplaceTask, WorkplaceConfig]):
    def load(self) -> Iterator[WorkplaceTask]:
        config = self.config
        env = trial.environment(config.env)
        choice = config.model_dump(include={"n", "split", "layers", "seed", "families", "clean_room", "drill"})
        for task in trial.choose(env, **choice):
            system, *prompt = env.start(task).messages
            data = WorkplaceData(
                id=task.id,
                system_prompt=system["content"],
                prompt=prompt,
                source=env._loaded_from or config.env,
                row=trial.row_of(task),
            )
            yield WorkplaceTask(data, config.task)


class WorkplaceHarnessConfig(vf.HarnessConfig):
    retries: int = blame.RETRIES
    """How often a request is sent again while the endpoint is busy or down."""


class WorkplaceHarness(vf.Harness[WorkplaceHarnessConfig]):
    """Plays in process. Tools served over MCP would show the episode neither the model's text nor its turns."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: WorkplaceData,
    ) -> vf.ProgramResult:
        conversation = await asyncio.to_thread(Conversation, trial.environment(data.source), trial.task_of(data.row))
        try:
            async with Intercepted(conversation, ctx, trace, endpoint, secret, self.config.retries) as model:
                await model.converse(data.system_prompt)
        finally:  # also at the agent's deadline, which is graded
            trace.info[_KEY] = conversation.result() | {"training": ctx.client.type == "train"}
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class WorkplaceEnvConfig(vf.SingleAgentEnvConfig):
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """Nothing runs in the runtime, so the default, a cloud sandbox, would be rented to stand idle."""


class WorkplaceEnv(vf.Env[WorkplaceEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)
