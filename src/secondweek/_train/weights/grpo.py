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

    def roll_out(prompts: list[str], trainer: object) -> dict[str, Any]:
        model.eval()
        played = play([tasks[int(place)] for place in prompts])
        model.train()
        split = [(attempt, attempt.own.index(1)) for attempt, _ in played]
        return {
            "prompt_ids": [attempt.ids[:at] for attempt, at in split],
            "completion_ids": [attempt.ids[at:] for attempt, at in split],
            "env_mask": [attempt.own[at:] for attempt, at in split],
            "logprobs": None,
            "signal": [signal for _, signal in played],
        }

    class AfterStep(TrainerCallback):  # type: ignore[misc]
        def on_step_end(self, *_: object, **__: object) -> None:
            stepped()

    on_gpu = model.device.type == "cuda"
    learner.set_rate(settings.learning_rate)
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
            beta=0.0,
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
            optimizers=(learner.optimiser, _constant(learner.optimiser)),
            rollout_func=roll_out,
        )
        trainer.loaded = learner.loaded
        trainer.remove_callback(PrinterCallback)
        trainer.train()


def _signal(signal: list[float | None], **_: object) -> list[float | None]:
    return signal


def _constant(optimiser: Any) -> Any:
    for group in optimiser.param_groups:
        group.pop("initial_lr", None)
    return torch.optim.lr_scheduler.LambdaLR(optimiser, lambda _: 1.0)


class _Trainer(GRPOTrainer):  # type: ignore[misc]
    """The advantages and the loss are TRL's. This chooses which episodes go through the model, and with which."""

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        batch = self._generate_and_score_completions(inputs)
        # A void episode has no advantage, nor has any in a group that agrees. With no KL term, neither has a gradient.
        rows = (batch["advantages"].abs() > 0.01).nonzero().flatten().tolist()
        prompts = [batch["prompt_ids"][row][batch["prompt_mask"][row] == 1].tolist() for row in rows]
        rest = [batch["completion_ids"][row][batch["completion_mask"][row] == 1].tolist() for row in rows]
        sequences = [prompt + completion for prompt, completion in zip(prompts, rest, strict=True)]
        loss = torch.zeros((), device=self.args.device)
        for places in passes(self.loaded, sequences, prompts):
            chosen = [rows[place] for place in places]
            self._part = {name: value[chosen] if value.dim() else value for name, value in batch.items()}
            loss += super().training_step(model, self._part, num_items_in_batch)
        return loss

    def _prepare_inputs(self, inputs: Any) -> Any:
        return inputs

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, **_: object
    ) -> tuple[Any, Any, None]:
        """Entropy is only ever logged, and is not worked out."""
        trained = self._part["completion_mask"] * self._part["tool_mask"]
        own = torch.cat([torch.zeros_like(self._part["prompt_mask"]), trained], dim=1)
        sequences, marks = (
            [row[real == 1].tolist() for row, real in zip(table, attention_mask, strict=True)]
            for table in (input_ids, own)
        )
        nothing = torch.zeros(trained.shape, device=trained.device)
        return (
            nothing.masked_scatter(trained == 1, log_probs(self.loaded, sequences, marks, self.temperature)),
            nothing,
            None,
        )
