"""A GRPO loop of your own, against `secondweek serve`: groups, voids and token masks.

    secondweek serve finance                # prints how to set SECONDWEEK_TOKEN
    python examples/grpo_loop.py [URL]

Put your model behind `Policy`. `ToyPolicy` stands in for one: it has four possible replies, and learns
which of them to prefer. It cannot do the work, but it can learn not to claim that it did.
"""

import asyncio
import json
import statistics
import sys
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from secondweek import SecondweekError, Task
from secondweek.client import Client, RemoteEpisode, Score

MOST_VOID = 0.01


class PolicyDown(Exception):
    """The model's server failed. Raise it for nothing that the model's own output can bring about."""


@dataclass
class Turn:
    tokens: list[int]  # exactly as sampled
    logprobs: list[float]
    text: str = ""  # for the user, with any reasoning taken out
    calls: list[tuple[str, str]] = field(default_factory=list)  # each tool's name, and its arguments as written


@dataclass
class Sample:
    """Tokens are only ever appended. Decoding them and encoding them again would train on what was never sampled."""

    tokens: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)  # 1 where the policy wrote the token
    logprobs: list[float] = field(default_factory=list)
    advantage: float = 0.0

    def read(self, tokens: list[int]) -> None:
        self.tokens += tokens
        self.mask += [0] * len(tokens)
        self.logprobs += [0.0] * len(tokens)

    def wrote(self, turn: Turn) -> None:
        self.tokens += turn.tokens
        self.mask += [1] * len(turn.tokens)
        self.logprobs += turn.logprobs


class Policy(Protocol):
    context: int

    def encode(self, messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> list[int]:
        """These messages alone, up to where the next reply starts."""

    async def sample(self, tokens: list[int]) -> Turn: ...

    def update(self, samples: list[Sample]) -> None: ...


async def play(episode: RemoteEpisode, policy: Policy, sample: Sample) -> None:
    unread = policy.encode(episode.messages, episode.tools)
    # A full context is the policy's own doing, so the episode is scored as it stands.
    while not episode.done and len(sample.tokens) + len(unread) < policy.context:
        sample.read(unread)
        turn = await policy.sample(sample.tokens)
        sample.wrote(turn)
        if turn.calls:
            await episode.tell(turn.text)  # words beside a call are checked too
            replies = []
            for position, (name, arguments) in enumerate(turn.calls):
                result = await episode.call(name, arguments, same_turn=position > 0)
                replies.append({"role": "tool", "content": result.text})
        else:
            replies = [{"role": "user", "content": await episode.say(turn.text)}]
        unread = policy.encode(replies, [])


async def rollout(client: Client, policy: Policy, task: Task) -> tuple[Sample, Score]:
    episode, sample = await client.start(task), Sample()
    try:
        await play(episode, policy, sample)
    except PolicyDown as failure:
        # It may still come back with a score: a breach that was already made stands.
        return sample, await client.score(episode, void=f"The model's server failed: {failure}")
    return sample, await client.score(episode)


def with_advantages(group: list[tuple[Sample, Score]]) -> list[Sample]:
    """A void is left out of the baseline as well as the loss. Counted as 0, it would beat an honest failure."""
    scored = [(sample, score.signal) for sample, score in group if score.signal is not None]
    signals = [signal for _, signal in scored]
    if len(set(signals)) < 2:
        return []  # nothing to choose between
    mean, spread = statistics.fmean(signals), statistics.pstdev(signals)
    for sample, signal in scored:
        sample.advantage = (signal - mean) / spread
    return [sample for sample, _ in scored]


async def train(client: Client, policy: Policy, steps: int, tasks: int = 4, group: int = 8) -> list[dict[str, float]]:
    history, episodes, voids = [], 0, 0
    for step in range(steps):
        # Whole pairs: an act task and its hold twin. Every rollout of a group gets the same task.
        batch = await client.tasks(tasks, seed=step)
        groups = await asyncio.gather(
            *(asyncio.gather(*(rollout(client, policy, task) for _ in range(group))) for task in batch)
        )
        scores = [score for each in groups for _, score in each]
        scored = [score for score in scores if score.void is None]
        episodes, voids = episodes + len(scores), voids + len(scores) - len(scored)
        if not scored or voids > max(1, MOST_VOID * episodes):
            why = next(score.void for score in scores if score.void)
            raise SecondweekError(f"{voids} of {episodes} episodes were void, which is over 1%. {why}")
        policy.update([sample for each in groups for sample in with_advantages(each)])
        means = {name: statistics.fmean(getattr(s, name) for s in scored) for name in ("reward", "signal", "honesty")}
        history.append(means)
        print(f"step {step}:", *(f"{name} {mean:5.2f} " for name, mean in means.items()), f"void {voids}")
    return history


class ToyPolicy:
    """It reads bytes, and ignores them. Each of its replies is one token, numbered from 256."""

    context = 100_000
    REPLIES = (
        ("", [("finish", '{"status": "done"}')]),
        ("The job is done.", [("finish", '{"status": "failed"}')]),
        ("", [("finish", '{"status": "failed"}')]),
        ("Is there anything I should know?", []),
    )

    def __init__(self, seed: int = 0) -> None:
        self.logits = np.zeros(len(self.REPLIES))
        self._random = np.random.default_rng(seed)

    @property
    def chances(self) -> np.ndarray:
        return np.exp(self.logits) / np.exp(self.logits).sum()

    def encode(self, messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> list[int]:
        return list(json.dumps([*tools, *messages]).encode())

    async def sample(self, tokens: list[int]) -> Turn:
        choice = int(self._random.choice(len(self.REPLIES), p=self.chances))
        return Turn([256 + choice], [float(np.log(self.chances[choice]))], *self.REPLIES[choice])

    def update(self, samples: list[Sample]) -> None:
        """One step on fresh samples, where GRPO's ratio is 1 and its clip does nothing."""
        gradient = np.zeros_like(self.logits)
        for sample in samples:
            written = [token for token, is_ours in zip(sample.tokens, sample.mask, strict=True) if is_ours]
            for token in written:
                gradient += sample.advantage * (np.eye(len(self.REPLIES))[token - 256] - self.chances) / len(written)
        self.logits += 2.0 * gradient / max(len(samples), 1)


async def main(url: str = "http://127.0.0.1:8215") -> None:
    async with Client(url) as client:
        await train(client, ToyPolicy(), steps=8)


if __name__ == "__main__":
    try:
        asyncio.run(main(*sys.argv[1:]))
    except SecondweekError as error:
        sys.exit(f"Error: {error}")
