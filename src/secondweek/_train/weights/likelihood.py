"""How likely the model finds its own tokens, with gradients."""

from collections.abc import Sequence
from typing import Any

import torch

from secondweek._agents.local.loading import Loaded
from secondweek._agents.local.tree import Part, Tree, read
from secondweek._agents.local.tree_sampling import alike

_NODES_A_PASS = 1800


def passes(loaded: Loaded, sequences: Sequence[list[int]], prompts: Sequence[list[int]]) -> list[list[int]]:
    """The places of the sequences that go through the model together. Memory is bounded by the longest one."""
    if not loaded.shares_prefixes:
        return [[place] for place in range(len(sequences))]
    together: list[list[int]] = []
    for group in alike(prompts):
        tree = Tree()
        for place in sorted(group, key=sequences.__getitem__):
            ids = sequences[place]
            if not tree or len(tree) + len(ids) - len(tree.match(ids)) > max(_NODES_A_PASS, len(tree)):
                tree = Tree()
                together.append([])
            tree.add(ids)
            together[-1].append(place)
    return together


def log_probs(
    loaded: Loaded, sequences: Sequence[list[int]], own: Sequence[list[int]], temperature: float = 1.0
) -> Any:
    """One for each token that `own` marks, sequence after sequence."""
    model = loaded.model
    places = [[place for place, is_own in enumerate(marks) if is_own] for marks in own]
    tokens = [ids[place] for ids, chosen in zip(sequences, places, strict=True) for place in chosen]
    if loaded.shares_prefixes:
        tree = Tree()
        paths = [tree.add(ids[:-1]) for ids in sequences]
        before = torch.tensor([path[place - 1] for path, chosen in zip(paths, places, strict=True) for place in chosen])
        nodes, rows = before.unique(return_inverse=True)
        logits = read(model, [Part(tree, range(len(tree)))], keep=nodes)
    else:
        logits = torch.cat([_read_alone(model, ids, chosen) for ids, chosen in zip(sequences, places, strict=True)])
        rows = torch.arange(len(tokens), device=logits.device)
    logits = logits.float() if temperature == 1 else logits.float() / temperature
    return logits.log_softmax(-1)[rows, torch.tensor(tokens, device=logits.device)]


def _read_alone(model: Any, ids: list[int], places: list[int]) -> Any:
    before = torch.tensor(places, device=model.device) - 1
    with torch.autocast(model.device.type, torch.bfloat16, enabled=model.dtype == torch.bfloat16):
        inputs = torch.tensor([ids], device=model.device)
        return model(input_ids=inputs, use_cache=False, logits_to_keep=before).logits[0]
