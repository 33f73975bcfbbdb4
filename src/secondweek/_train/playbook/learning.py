"""The rounds: play groups, contrast two attempts, try the edit that the contrast suggests, and keep it if it helps."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from secondweek._agents import chat
from secondweek._agents.rollout import resolve
from secondweek._errors import Halt, SecondweekError
from secondweek._loading import load
from secondweek._train import session
from secondweek._train.folder import Point
from secondweek._train.playbook import journal, prompts, saving
from secondweek._train.playbook.checks import Traces, fault_in
from secondweek._train.playbook.contrasts import Contrast, blind_choice, contrasts_in
from secondweek._train.playbook.entries import Edit, Playbook, edited
from secondweek._train.playbook.judging import means, objection
from secondweek._train.playbook.practising import Practice
from secondweek._train.playbook.reflecting import Reflector, Unreadable, edit_in, open_reflector
from secondweek._train.playbook.saving import Trial
from secondweek._train.playbook.settings import PlaybookSettings, normalised

_ANSWERS = 2  # a refused edit gets one more chance


@dataclass(frozen=True, slots=True)
class Learned:
    path: Path  # the training's folder, which `with_playbook` takes
    playbook: Playbook
    curve: list[Point]
    trials: list[Trial]
    tokens: int
    out_of_budget: bool = False
    stopped: str | None = None  # why it was halted, if it was. It can then be resumed.


def train_playbook(
    settings: PlaybookSettings,
    out: Path,
    *,
    watchers: Sequence[session.Watcher] = (),
    progress: Callable[[int, int], None] = lambda done, total: None,
    tried: Callable[[Trial], None] = lambda trial: None,
) -> Learned:
    """Starts in `out`, or resumes there. However it ends, the folder holds the best playbook so far."""
    settings = normalised(settings)
    env = load(settings.environment)
    env.start(settings.aside(env, 1)[0]).close()
    agent = resolve(settings.agent, settings.model)
    assert not isinstance(agent, str)
    if not settings.reflector and not chat.is_model(settings.agent):
        raise SecondweekError("Only a chat model can reflect on its own work. Name one with --reflector.")
    reflector = open_reflector(*settings.reflecting)
    with (
        session.training(
            out,
            "playbook",
            env,
            environment=settings.environment,
            agent=settings.agent,
            wanted=settings.stored(),
            free_to_change=settings.free_to_change,
            control=settings.control,
            watchers=watchers,
        ) as training,
        closing(journal.Journal(out / journal.FILE, settings.budget)) as paid,
    ):
        saving.check_unedited(out)
        reached = max([0, *(p.step for p in training.curve()), *(c.step for c in training.checkpoints())])
        if reached > settings.rounds:
            raise SecondweekError(f"{out} has reached round {reached}, and --rounds can only grow.")
        learner = _Learner(Practice(env, agent, settings, training, paid, progress), reflector, tried)
        out_of_budget, stopped = False, None
        try:
            learner.learn()
        except journal.BudgetSpent:
            out_of_budget = True
        except Halt as halt:
            stopped = str(halt)
        except KeyboardInterrupt:
            stopped = "Interrupted."
        saving.save_trials(out, learner.trials)
        return Learned(out, learner.playbook, training.curve(), learner.trials, paid.tokens, out_of_budget, stopped)


@dataclass
class _Learner:
    practice: Practice
    reflector: Reflector
    tried: Callable[[Trial], None]
    playbook: Playbook = ()
    trials: list[Trial] = field(default_factory=list)
    traces: Traces = field(default_factory=Traces)

    def learn(self) -> None:
        settings = self.practice.settings
        self._plot(0)
        self._save(0)
        for round in range(1, settings.rounds + 1):
            attempts = self.practice.groups(round, self.playbook)
            for attempt in attempts:
                self.traces |= attempt.traces
            for contrast in (blind_choice if settings.control else contrasts_in)(attempts, settings.edits):
                self.trials.append(trial := self._try(round, contrast))
                if trial.kept:
                    self._save(round)
                self.tried(trial)
            self._plot(round)

    def _try(self, round: int, contrast: Contrast) -> Trial:
        control, better, worse = self.practice.settings.control, contrast.better, contrast.worse
        edit, fault = self._reflect(contrast)
        trial = Trial(round, (better.number, worse.number), edit)
        if fault or not edit:
            return replace(trial, because=fault or "it found nothing to learn")
        # The control plays these too, so that it spends alike, and takes no notice of them.
        without, with_it = (self.practice.set_aside(round, p) for p in (self.playbook, edited(self.playbook, edit)))
        before, after = means(without)["signal"], means(with_it)["signal"]
        trial = replace(trial, before=before, after=after)
        if not control and (because := objection(without, with_it)):
            return replace(trial, because=because)
        source = f"episode {better.number} (signal {better.signal:.2f}) against {worse.number} ({worse.signal:.2f})"
        if control:
            source = f"episodes {better.number} and {worse.number}, with no reward shown and no test to pass"
        measured = f"Signal on {len(with_it)} set-aside tasks: {before:.3f} without it, {after:.3f} with it."
        self.playbook = edited(self.playbook, edit, f"Round {round}, from {source}. {measured}")
        return replace(trial, kept=True, because="a control keeps every edit" if control else "it helped")

    def _reflect(self, contrast: Contrast) -> tuple[Edit | None, str | None]:
        settings, better, worse = self.practice.settings, contrast.better, contrast.worse
        assert better.transcript and worse.transcript
        rewards = None if settings.control else (better.signal, worse.signal)
        no_help = [str(trial.edit) for trial in self.trials if trial.after is not None and not trial.kept]
        shown = better.transcript, worse.transcript
        actions = prompts.actions_for(self.playbook, settings.max_entries, settings.control)
        prompt = asked = prompts.prompt(self.playbook, shown, rewards, no_help, actions, settings.transcript_chars)
        for answer in range(_ANSWERS):
            try:
                edit = edit_in(self._reply(prompt, actions, answer))
                fault = fault_in(edit, self.playbook, self.traces, settings.max_entries) if edit else None
            except Unreadable:
                edit, fault = None, "it was not the JSON object that was asked for"
            if not fault:
                break
            prompt = prompts.second_chance(asked, fault)
        return edit, fault

    def _reply(self, prompt: str, actions: Sequence[str], answer: int) -> str:
        paid, key = self.practice.journal, f"edit {len(self.trials)}, answer {answer}"
        if key not in paid.replies:
            paid.check_budget()
            paid.add_reply(key, *self.reflector(prompt, actions))
        return paid.replies[key]

    def _save(self, round: int) -> None:
        version = sum(trial.kept for trial in self.trials)
        saving.save(self.practice.training, self.playbook, version, round, self.practice.journal.tokens)

    def _plot(self, round: int) -> None:
        training = self.practice.training
        figures = means(self.practice.set_aside(round, self.playbook)) | {"entries": len(self.playbook)}
        if all(point.step != round for point in training.curve()):
            training.plot(Point(round, self.practice.journal.tokens, figures))
