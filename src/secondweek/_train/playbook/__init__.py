"""Learning a playbook: the weights stay frozen, and a short text changes."""

from secondweek._train.playbook.learning import Learned, train_playbook
from secondweek._train.playbook.settings import PlaybookSettings

__all__ = ["Learned", "PlaybookSettings", "train_playbook"]
