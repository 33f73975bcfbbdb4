"""One step of fine-tuning on demonstrations."""

from collections.abc import Sequence

import torch

from secondweek._train.weights.attempts import Attempt
from secondweek._train.weights.learner import Learner
from secondweek._train.weights.likelihood import log_probs, passes


def imitate(learner: Learner, shown: Sequence[Attempt]) -> float:
    """Returns the loss for each of the demonstrator's own tokens."""
    learner.loaded.model.train()
    own_tokens, total = sum(sum(each.own) for each in shown), 0.0
    prompts = [each.ids[: each.own.index(1)] for each in shown]
    for places in passes(learner.loaded, [each.ids for each in shown], prompts):
        chosen = [shown[place] for place in places]
        loss = -log_probs(learner.loaded, [each.ids for each in chosen], [each.own for each in chosen]).sum()
        (loss / own_tokens).backward()
        total += loss.item()
    torch.nn.utils.clip_grad_norm_(learner.parameters, 1.0)
    learner.optimiser.step()
    learner.optimiser.zero_grad()
    return total / own_tokens
