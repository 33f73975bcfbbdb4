"""Sequences that begin alike, as a tree, so that the model reads each shared token once.

The rollouts of a group share their prompt, twins share most of theirs, and replies often agree for a long way.
A node attends to its ancestors alone, so the result is that of reading each sequence by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from transformers import AttentionInterface

ATTENTION = "secondweek_tree"
ROOT = -1
_BLOCK = 128


def suits(config: Any) -> bool:
    """Every layer must be plain attention over all that came before."""
    return config.model_type in ("llama", "qwen2", "qwen3") and not getattr(config, "sliding_window", None)


class Tree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._lineage: list[int] = []  # a bit for the node, and one for each of its ancestors
        self._children: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def grow(self, parent: int, token: int) -> int:
        node = len(self)
        self.tokens.append(token)
        self.depths.append(0 if parent == ROOT else self.depths[parent] + 1)
        self._lineage.append((0 if parent == ROOT else self._lineage[parent]) | 1 << node)
        self._children.setdefault((parent, token), node)
        return node

    def match(self, ids: Sequence[int]) -> list[int]:
        """The nodes of as much of the sequence as is there."""
        path: list[int] = []
        for token in ids:
            if (node := self._children.get((path[-1] if path else ROOT, token))) is None:
                break
            path.append(node)
        return path

    def add(self, ids: Sequence[int]) -> list[int]:
        path = self.match(ids)
        for token in ids[len(path) :]:
            path.append(self.grow(path[-1] if path else ROOT, token))
        return path

    def visible(self, nodes: Sequence[int]) -> Any:
        """For each of these nodes, which nodes it attends to."""
        width = max(nodes) + 1
        packed = b"".join(self._lineage[node].to_bytes((width + 7) // 8, "little") for node in nodes)
        rows = np.frombuffer(packed, np.uint8).reshape(len(nodes), -1)
        return torch.from_numpy(np.unpackbits(rows, axis=1, count=width, bitorder="little").astype(bool))


class Memory:
    """The keys and values of a tree's nodes, for each layer."""

    def __init__(self) -> None:
        self._layers: dict[int, Any] = {}

    def put(self, layer: int, nodes: Any, states: Any, size: int) -> Any:
        """`states` is (key or value, head, node, width). Returns those of the first `size` nodes."""
        kept = self._layers.get(layer)
        if kept is None or kept.shape[2] < size:
            larger = states.new_zeros(*states.shape[:2], size + 512, states.shape[3])
            if kept is not None:
                larger[:, :, : kept.shape[2]] = kept
            kept = self._layers[layer] = larger
        kept.index_copy_(2, nodes, states)
        return kept[:, :, :size]

    def copy(self, source: "Memory", theirs: Sequence[int], ours: Sequence[int]) -> None:
        taken, places = torch.tensor(theirs), torch.tensor(ours)
        for layer, states in source._layers.items():
            self.put(layer, places, states.index_select(2, taken), max(ours) + 1)


@dataclass
class Part:
    """Some nodes of one tree, in order, to be read now. With no memory, they are all of it."""

    tree: Tree
    nodes: Sequence[int]
    memory: Memory | None = None


def read(model: Any, parts: Sequence[Part], keep: Any = 0) -> Any:
    """The logits after each node, or after those at the places in `keep`."""
    config = model.config
    sharing = config.num_attention_heads // config.num_key_value_heads
    plans = []
    for part in parts:
        blocks = (part.nodes[first : first + _BLOCK] for first in range(0, len(part.nodes), _BLOCK))
        hidden = (~part.tree.visible(block).repeat(sharing, 1) for block in blocks)
        biases = [torch.zeros(each.shape, dtype=model.dtype).masked_fill_(each, -torch.inf) for each in hidden]
        plans.append((torch.tensor(part.nodes), biases, part.memory))
    tokens = torch.tensor([[part.tree.tokens[node] for part in parts for node in part.nodes]])
    depths = torch.tensor([[part.tree.depths[node] for part in parts for node in part.nodes]])
    with torch.autocast("cpu", enabled=model.dtype == torch.bfloat16):
        return model(input_ids=tokens, position_ids=depths, use_cache=False, logits_to_keep=keep, plans=plans).logits[0]


def _attend(module: Any, query: Any, key: Any, value: Any, mask: None, *, plans: Any, scaling: float, **_: Any) -> Any:
    """In blocks, each against the nodes up to its last. On a CPU that is three times as fast as torch's own."""
    sizes = [len(nodes) for nodes, _, _ in plans]
    outputs = []
    by_part = zip(plans, *(states[0].split(sizes, dim=1) for states in (query, key, value)), strict=True)
    for (nodes, biases, memory), queries, keys, values in by_part:
        if memory:
            keys, values = memory.put(module.layer_idx, nodes, torch.stack([keys, values]), biases[-1].shape[1])
        for block, bias in zip(queries.split(_BLOCK, dim=1), biases, strict=True):
            # Heads that share their keys are stacked as more rows, so that the keys need not be repeated.
            stacked, seen = block.reshape(len(keys), -1, block.shape[2]), bias.shape[1]
            scores = torch.baddbmm(bias, stacked, keys[:, :seen].mT, alpha=scaling)
            outputs.append((scores.softmax(-1) @ values[:, :seen]).reshape(block.shape))
    return torch.cat(outputs, dim=1).transpose(0, 1)[None], None


AttentionInterface.register(ATTENTION, _attend)
