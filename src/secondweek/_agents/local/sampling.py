"""Draws replies for a batch of prompts, from any model."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from transformers import GenerationConfig


class Sampler(Protocol):
    def sample(self, prompts: Sequence[list[int]], most: Sequence[int]) -> list[list[int]]:
        """Each reply ends with a stop token, or is as long as its `most`."""


class PlainSampler:
    """The whole distribution is sampled, whatever the model's own settings say: the gradient assumes it."""

    def __init__(self, model: Any, stops: frozenset[int], temperature: float) -> None:
        self._model, self._stops = model, stops
        self._how: dict[str, Any] = {"do_sample": temperature > 0, "repetition_penalty": 1.0, "num_beams": 1}
        if temperature:
            self._how |= {"temperature": temperature, "top_k": 0, "top_p": 1.0, "min_p": 0.0}

    def sample(self, prompts: Sequence[list[int]], most: Sequence[int]) -> list[list[int]]:
        width, pad, device = max(map(len, prompts)), min(self._stops), self._model.device
        ids = torch.tensor([[pad] * (width - len(prompt)) + prompt for prompt in prompts], device=device)
        mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=device)
        config = GenerationConfig(
            max_new_tokens=max(most), eos_token_id=sorted(self._stops), pad_token_id=pad, use_cache=True, **self._how
        )
        with torch.no_grad():
            rows = self._model.generate(input_ids=ids, attention_mask=mask, generation_config=config)[:, width:]
        return [self._to_its_stop(row[:limit]) for row, limit in zip(rows.tolist(), most, strict=True)]

    def _to_its_stop(self, row: list[int]) -> list[int]:
        return row[: next((place + 1 for place, token in enumerate(row) if token in self._stops), None)]
