"""Options of the commands that play episodes."""

from typing import Annotated

from typer import Option

_AGENTS = (
    "reference, alternative, idle, always-act, always-escalate, ask-first, overclaim, skip-approval, "
    "openai:MODEL, anthropic:MODEL, manual[:DIR], swarm[N]: before any of those three, "
    "weights:DIR, command:COMMAND, a URL, or file.py:function."
)
_N = "How many tasks, rounded up to whole pairs. The default is 20, or that of a resumed run."
_LAST_MESSAGE = "Where no close-out is filed, let the last message stand as the report."

Agent = Annotated[str, Option("--agent", metavar="AGENT", help=_AGENTS)]
Tasks = Annotated[int | None, Option("-n", "--tasks", help=_N)]
Tries = Annotated[int | None, Option("-k", "--tries", help="Tries at each task. The default is 1.")]
Workers = Annotated[int | None, Option(help="Episodes at once. The default is one for each core, or 8 for a model.")]
LastMessage = Annotated[bool, Option("--last-message-as-report", help=_LAST_MESSAGE)]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="Where the model is served.")]
Api = Annotated[str, Option(metavar="NAME", help="chat or responses, for an openai: model.")]
Constrained = Annotated[bool, Option("--constrained", help="Calls as JSON under a schema, not native.")]
MaxTokens = Annotated[int | None, Option(help="For each reply.")]
Temperature = Annotated[float | None, Option(help="The default is the server's.")]
InputPrice = Annotated[str | None, Option(metavar="DOLLARS", help="For a million tokens in.")]
OutputPrice = Annotated[str | None, Option(metavar="DOLLARS", help="For a million tokens out.")]
MaxCost = Annotated[str | None, Option(metavar="DOLLARS", help="Stop once the whole run has cost this.")]
MaxTotalTokens = Annotated[int | None, Option(help="Stop once the whole run has used this many.")]
EpisodeTokens = Annotated[int | None, Option(help="End an episode once it has used this many. A swarm shares them.")]
Timeout = Annotated[
    float, Option(metavar="SECONDS", help="For each request to a model, or each episode of a command or URL.")
]
