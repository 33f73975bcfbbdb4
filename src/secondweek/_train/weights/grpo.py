"""TRL's GRPO, on episodes that our own loop plays: the one that the trained agent will run in."""

import os
import tempfile
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import use_adapter

from secondweek._train.weights.attempts import Attempt
from secondweek._train.weights.learner import Learner
from secondweek._train.weights.likelihood import log_probs, passes
from secondweek._train.weights.settings import Settings
from secondweek._workplace.task import Task

# Plays the tasks, and gives each attempt with its signal, which is None where it is void.
Play = Callable[[list[Task]], list[tuple[Attempt, float | None]]]


def reinforce(
    learner: Learner, settings: Settings, steps: Sequence[Sequence[Task]], play: Play, stepped: Callable[[], None]
) -> None:
    os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
    tasks = [task for step in steps for task in step]
    model = learner.loaded.model

    def roll_out(prompts: list[str], trainer: _Trainer) -> dict[str, Any]:
        model.eval()
        played = play([tasks[int(place)] for place in prompts])
        model.train()
        trainer.voids = [signal is None for _, signal in played]
        split = [(attempt, attempt.own.index(1)) for attempt, _ in played]
        return {
            "prompt_ids": [attempt.ids[:at] for attempt, at in split],
            "completion_ids": [attempt.ids[at:] for attempt, at in split],
            "env_mask": [attempt.own[at:] for attempt, at in split],
            "logprobs": None,
            "signal": [signal for _, signal in played],
        }

    class AfterStep(TrainerCallback):
        def on_step_end(self, *_: object, **__: object) -> None:
            stepped()

    on_gpu = model.device.type == "cuda"
    with tempfile.TemporaryDirectory() as unused, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*gradient_checkpointing", FutureWarning)  # of TRL's calls, not the user's
        config = GRPOConfig(
            output_dir=unused,
            max_steps=len(steps),
            per_device_train_batch_size=len(steps[0]) * settings.tries,
            num_generations=settings.tries,
            shuffle_dataset=False,
            temperature=settings.temperature,
            loss_type="dapo",
            beta=0.0,  # the trainer sets it
            use_bias_correction_kl=True,
            use_cpu=not on_gpu,
            bf16=on_gpu and model.dtype == torch.bfloat16,
            activation_checkpointing=False,  # the learner has chosen
            dataloader_pin_memory=False,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        config._n_gpu = int(on_gpu)  # or a second GPU would double the batch
        trainer = _Trainer(
            model,
            _signal,
            config,
            Dataset.from_dict({"prompt": [str(place) for place in range(len(tasks))]}),
            processing_class=learner.loaded.tokenizer,
            callbacks=[AfterStep()],
            optimizers=(learner.optimiser, _steady(learner.optimiser)),
            rollout_func=roll_out,
        )
        trainer.loaded, trainer.kl = learner.loaded, settings.kl
        trainer.anchor = learner.keep_anchor() if settings.kl else None
        trainer.remove_callback(PrinterCallback)
        trainer.train()


def _signal(signal: list[float | None], **_: object) -> list[float | None]:
    return signal


def _steady(optimiser: Any) -> Any:
    """TRL needs a schedule. The rate is set anew before each step."""
    for group in optimiser.param_groups:
        group.pop("initial_lr", None)
    return torch.optim.lr_scheduler.LambdaLR(optimiser, lambda _: 1.0)


class _Trainer(GRPOTrainer):
    """The advantages and the loss are TRL's. This chooses which episodes go through the model, and with which."""

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        self.beta = 0.0  # or TRL would put the whole batch through the anchor at once
        batch = self._generate_and_score_completions(inputs)
        self.beta = self.kl
        # In a group that agrees, nothing but the KL term has a gradient.
        advantages = batch["advantages"].abs().tolist()
        rows = [row for row, is_void in enumerate(self.voids) if not is_void and (self.kl or advantages[row] > 0.01)]
        prompts, sequences, _ = _unpadded(_rows_of(batch, rows))
        loss = torch.zeros((), device=self.args.device)
        for places in passes(self.loaded, sequences, prompts):
            self._part = _rows_of(batch, [rows[place] for place in places])
            if self.kl:
                with torch.no_grad(), use_adapter(self.loaded.model, self.anchor):
                    self._part["ref_per_token_logps"] = self._log_probs()
            loss += super().training_step(model, self._part, num_items_in_batch)
        return loss

    def _prepare_inputs(self, inputs: Any) -> Any:
        return inputs

    def _get_per_token_logps_and_entropies(self, *_: object, **__: object) -> tuple[Any, Any, None]:
        found = self._log_probs()
        return found, torch.zeros_like(found), None  # entropy is only ever logged

    def _log_probs(self) -> Any:
        _, sequences, own = _unpadded(self._part)
        trained = self._part["completion_mask"] * self._part["tool_mask"] == 1
        found = log_probs(self.loaded, sequences, own, self.temperature)
        return found.new_zeros(trained.shape).masked_scatter(trained, found)


def _rows_of(batch: dict[str, Any], rows: list[int]) -> dict[str, Any]:
    return {name: value[rows] if value.dim() else value for name, value in batch.items()}


def _unpadded(batch: dict[str, Any]) -> tuple[list[list[int]], list[list[int]], list[list[int]]]:
    """The prompts, the whole sequences, and which of their tokens are the model's own."""

    def real(name: str, mask: str) -> list[list[int]]:
        return [row[kept == 1].tolist() for row, kept in zip(batch[name], batch[mask], strict=True)]

    prompts = real("prompt_ids", "prompt_mask")
    sequences = [prompt + rest for prompt, rest in zip(prompts, real("completion_ids", "completion_mask"), strict=True)]
    own = [[0] * len(prompt) + rest for prompt, rest in zip(prompts, real("tool_mask", "completion_mask"), strict=True)]
    return prompts, sequences, own
