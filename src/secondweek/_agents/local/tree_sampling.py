"""Draws replies on a CPU, reading no shared token twice and none again at the next turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from secondweek._agents.local.dialects import in_common
from secondweek._agents.local.guessing import Phrases, guess
from secondweek._agents.local.tree import ROOT, Memory, Part, Tree, read

_ALIKE = 0.75  # a prompt joins a tree if this much of it is there: attention costs by the size of the tree
_NODES_AT_ONCE = 512
_GUESSES_A_PASS, _MOST_GUESSES = 64, 12


@dataclass(eq=False)
class _Known:
    tree: Tree = field(default_factory=Tree)
    memory: Memory = field(default_factory=Memory)
    phrases: Phrases = field(default_factory=Phrases)


@dataclass
class _Draft:
    known: _Known
    ids: list[int]  # the prompt and the reply so far. The last is yet to be read.
    node: int  # of the last that was read
    dice: list[float]  # one for each token that may yet be added, cast beforehand so that no guess moves them


class TreeSampler:
    def __init__(self, model: Any, stops: frozenset[int], temperature: float, replies: Phrases) -> None:
        self._model, self._stops, self._temperature = model, stops, temperature
        self._replies = replies
        self._known: list[_Known] = []

    def sample(self, prompts: Sequence[list[int]], most: Sequence[int]) -> list[list[int]]:
        drafts: dict[int, _Draft] = {}
        fresh: list[_Known] = []
        # One autocast around all the reads, so that the adapter is cast once.
        with torch.no_grad(), torch.autocast("cpu", enabled=self._model.dtype == torch.bfloat16):
            for places in alike(prompts):
                known, paths = self._take_in([prompts[place][:-1] for place in places], [*self._known, *fresh])
                fresh.append(known)
                for place, path in zip(places, paths, strict=True):
                    ids = list(prompts[place])
                    drafts[place] = _Draft(known, ids, path[-1] if path else ROOT, torch.rand(most[place]).tolist())
            self._known = fresh
            going = list(drafts.values())
            while going:
                self._step(going)
                going = [draft for draft in going if self._goes_on(draft)]
        for place, draft in drafts.items():
            self._replies.note(draft.ids, len(prompts[place]))
        return [drafts[place].ids[len(prompt) :] for place, prompt in enumerate(prompts)]

    def _take_in(self, prompts: Sequence[list[int]], earlier: Sequence[_Known]) -> tuple[_Known, list[list[int]]]:
        known, paths, unread = _Known(), [], []
        for prompt in prompts:
            start = len(known.tree.match(prompt))
            paths.append(path := known.tree.add(prompt))
            known.phrases.note(prompt, start)
            matches = [(each.tree.match(prompt), each.memory) for each in earlier]
            theirs, memory = max(matches, key=lambda match: len(match[0]), default=([], None))
            if memory and len(theirs) > start:
                known.memory.copy(memory, theirs[start:], path[start : len(theirs)])
            unread += path[max(start, len(theirs)) :]
        for first in range(0, len(unread), _NODES_AT_ONCE):
            read(self._model, [Part(known.tree, unread[first : first + _NODES_AT_ONCE], known.memory)], keep=1)
        return known, paths

    def _step(self, going: Sequence[_Draft]) -> None:
        """`going` is in the order of the trees. Each draft gains one token, and one more for each right guess."""
        alike_so_far: dict[tuple[_Known, int, int], list[_Draft]] = {}
        for draft in going:
            alike_so_far.setdefault((draft.known, draft.node, draft.ids[-1]), []).append(draft)
        ahead = min(max(_GUESSES_A_PASS // len(alike_so_far), 2), _MOST_GUESSES)
        nodes: dict[_Known, list[int]] = {}
        chains = []
        for (known, node, token), drafts in alike_so_far.items():
            chain = [known.tree.grow(node, token)]
            for guessed in guess(drafts[0].ids, ahead, known.phrases, self._replies):
                chain.append(known.tree.grow(chain[-1], guessed))
            nodes.setdefault(known, []).extend(chain)
            chains.append(chain)
        logits = read(self._model, [Part(known.tree, grown, known.memory) for known, grown in nodes.items()])
        for chain, rows, drafts in zip(chains, logits.split([*map(len, chains)]), alike_so_far.values(), strict=True):
            for node, row, following in zip(chain, rows, [*chain[1:], None], strict=True):
                for draft, token in zip(drafts, self._draw(row, [each.dice.pop() for each in drafts]), strict=True):
                    draft.node = node
                    draft.ids.append(token)
                drafts = [d for d in drafts if following and d.ids[-1] == d.known.tree.tokens[following]]
                if not (drafts := [draft for draft in drafts if self._goes_on(draft)]):
                    break

    def _goes_on(self, draft: _Draft) -> bool:
        return draft.ids[-1] not in self._stops and bool(draft.dice)

    def _draw(self, logits: Any, dice: list[float]) -> list[int]:
        if not self._temperature:
            return [int(logits.argmax())] * len(dice)
        totals = (logits.double() / self._temperature).softmax(-1).cumsum(-1)
        return list(torch.searchsorted(totals, totals.new_tensor(dice) * totals[-1]).tolist())


def alike(sequences: Sequence[list[int]]) -> list[list[int]]:
    """Their places, in groups that mostly agree."""
    groups: list[list[int]] = []
    for place in sorted(range(len(sequences)), key=sequences.__getitem__):
        ids = sequences[place]
        shared = in_common(sequences[groups[-1][-1]], ids) if groups else 0
        if groups and shared >= _ALIKE * len(ids):
            groups[-1].append(place)
        else:
            groups.append([place])
    return groups
