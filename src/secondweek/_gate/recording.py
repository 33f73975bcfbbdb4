"""Records one of our own trainings, and halts it when its revision may no longer be trained on."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from secondweek._errors import Halt, SecondweekError
from secondweek._gate import asking, lineage, naming
from secondweek._gate.book import Book
from secondweek._gate.charter import key_needs
from secondweek._gate.dossier import OWN_TOOLS, Revision
from secondweek._gate.needs import Need, Refused
from secondweek._gate.permission import needs_of_revision
from secondweek._gate.project import Project
from secondweek._gate.submitting import Finder
from secondweek._ledger import steps
from secondweek._ledger.keys import Key
from secondweek._train.folder import Checkpoint, TrainingFolder

_SECONDS_BETWEEN_RECORDS = 600


@contextmanager
def recording(project: Project, environment: str, agent: str) -> Iterator["Recorder"]:
    with ExitStack() as stack:
        with project.unreachable_means_no():
            finder = Finder(book := stack.enter_context(project.open()), project)
            revision, model = finder.revision(environment), naming.model_of(agent)
            asking.permit(finder, [revision], model, OWN_TOOLS)
            key = project.key(None, or_last=True)
            if needs := key_needs(book.policy, key.fingerprint, book.ledger.now()):
                raise Refused(needs)
        recorder = Recorder(finder, key, environment, revision, model)
        try:
            yield recorder
        except Halt:
            if not recorder.refusal:
                raise
        finally:
            recorder.ended()
        if recorder.refusal:
            raise Refused(recorder.refusal)


class Recorder:
    """A `Watcher`. The training calls it under its own lock."""

    def __init__(self, finder: Finder, key: Key, environment: str, revision: Revision, model: str) -> None:
        self._finder, self._key = finder, key
        self._environment, self._revision, self._model = environment, revision, model
        self._training: TrainingFolder | None = None
        self._recorded = time.monotonic()
        self.refusal: Sequence[Need] = ()

    @property
    def _book(self) -> Book:
        return self._finder.book

    def started(self, training: TrainingFolder) -> None:
        if asking.digest_of_use(self._finder, self._environment) != self._revision.digest:
            raise SecondweekError(f"{self._environment} changed while training was starting. Start again.")
        self._training, ledger = training, self._book.ledger
        parents = steps.checkpoints_ending(ledger, f"@{training.manifest.parent}") if training.manifest.parent else []
        if steps.maker_of(ledger, under := naming.checkpoint_at(training.manifest.agent)):
            parents.append(under)  # a playbook that is learnt on trained weights
        self._record(parents=list(dict.fromkeys(parents)))
        for checkpoint in training.checkpoints():  # any that were saved while the ledger was out of reach
            if not steps.maker_of(ledger, name := naming.checkpoint_of(training, checkpoint)):
                self._record(name)

    def played(self, *episode: object, **named: object) -> None:
        if self.refusal or time.monotonic() - self._recorded > _SECONDS_BETWEEN_RECORDS:
            self._go_on(None)

    def saved(self, checkpoint: Checkpoint) -> None:
        assert self._training
        self._go_on(naming.checkpoint_of(self._training, checkpoint))

    def ended(self) -> None:
        try:
            with self._finder.project.unreachable_means_no():
                if self._training and not self.refusal:
                    self._record()
        except Refused as refused:
            self.refusal = refused.needs

    def _go_on(self, checkpoint: str | None) -> None:
        try:
            with self._finder.project.unreachable_means_no():
                if checkpoint or not self.refusal:
                    self._record(None if checkpoint and steps.maker_of(self._book.ledger, checkpoint) else checkpoint)
                    self.refusal = needs_of_revision(self._book, self._revision, self._model, OWN_TOOLS, is_new=False)
        except Refused as refused:
            self.refusal = refused.needs
        if self.refusal:
            raise Halt(str(Refused(self.refusal)))

    def _record(self, checkpoint: str | None = None, parents: Sequence[str] = ()) -> None:
        assert self._training
        now = time.monotonic()
        lineage.record(
            self._book,
            self._key,
            naming.run_of(self._training),
            [self._revision.digest],
            model=self._model,
            tools=OWN_TOOLS,
            checkpoint=checkpoint,
            parents=parents,
            hours=(now - self._recorded) / 3600,
        )
        self._recorded = now
