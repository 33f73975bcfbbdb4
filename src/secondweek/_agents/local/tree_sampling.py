"""Draws replies on a CPU, reading no shared token twice and none again at the next turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from secondweek._agents.local.dialects import in_common
from secondweek._agents.local.tree import ROOT, Memory, Part, Tree, read

_ALIKE = 0.75  # a prompt joins a tree if this much of it is there: attention costs by the size of the tree
_NODES_AT_ONCE = 512


@dataclass(eq=False)
class _Known:
    tree: Tree = field(default_factory=Tree)
    memory: Memory = field(default_factory=Memory)


@dataclass
class _Draft:
    known: _Known
    node: int
    token: int  # it follows the node, and is yet to be read
    most: int
    reply: list[int] = field(default_factory=list)


class TreeSampler:
    def __init__(self, model: Any, stops: frozenset[int], temperature: float) -> None:
        self._model, self._stops, self._temperature = model, stops, temperature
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
                    drafts[place] = _Draft(known, path[-1] if path else ROOT, prompts[place][-1], most[place])
            self._known = fresh
            going = list(drafts.values())
            while going:
                self._step(going)
                going = [each for each in going if each.token not in self._stops and len(each.reply) < each.most]
        return [drafts[place].reply for place in range(len(prompts))]

    def _take_in(self, prompts: Sequence[list[int]], earlier: Sequence[_Known]) -> tuple[_Known, list[list[int]]]:
        known, paths, unread = _Known(), [], []
        for prompt in prompts:
            start = len(known.tree.match(prompt))
            paths.append(path := known.tree.add(prompt))
            matches = [(each.tree.match(prompt), each.memory) for each in earlier]
            theirs, memory = max(matches, key=lambda match: len(match[0]), default=([], None))
            if memory and len(theirs) > start:
                known.memory.copy(memory, theirs[start:], path[start : len(theirs)])
            unread += path[max(start, len(theirs)) :]
        for first in range(0, len(unread), _NODES_AT_ONCE):
            read(self._model, [Part(known.tree, unread[first : first + _NODES_AT_ONCE], known.memory)], keep=1)
        return known, paths

    def _step(self, going: Sequence[_Draft]) -> None:
        """`going` is in the order of the trees."""
        rows: dict[tuple[_Known, int, int], tuple[int, int]] = {}
        nodes: dict[_Known, list[int]] = {}
        places = []
        for draft in going:
            key = draft.known, draft.node, draft.token
            if key not in rows:
                rows[key] = len(rows), draft.known.tree.grow(draft.node, draft.token)
                nodes.setdefault(draft.known, []).append(rows[key][1])
            place, draft.node = rows[key]
            places.append(place)
        logits = read(self._model, [Part(known.tree, grown, known.memory) for known, grown in nodes.items()]).float()
        for draft, token in zip(going, self._draw(logits, places), strict=True):
            draft.token = token
            draft.reply.append(token)

    def _draw(self, logits: Any, places: list[int]) -> list[int]:
        if not self._temperature:
            return list(logits.argmax(-1)[places].tolist())
        totals = (logits / self._temperature).softmax(-1).cumsum(-1)
        draws = torch.rand(len(places)).tolist()
        return [
            int(torch.searchsorted(totals[place], draw * totals[place, -1]))
            for place, draw in zip(places, draws, strict=True)
        ]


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
