"""Who may do what. An episode's token is derived, so it can be checked after the episode is forgotten."""

import hmac
import secrets
from hashlib import blake2b

from secondweek._errors import SecondweekError

VARIABLE = "SECONDWEEK_TOKEN"
_SHORTEST = 16


def new_trainer_token() -> str:
    return secrets.token_urlsafe(32)


class Tokens:
    def __init__(self, trainer: str) -> None:
        if len(trainer) < _SHORTEST or not (trainer.isascii() and trainer.isprintable()) or " " in trainer:
            raise SecondweekError(
                f"{VARIABLE} must be {_SHORTEST} or more ASCII characters with no spaces. Mend it, or unset it."
            )
        self._trainer = trainer.encode()
        self._key = secrets.token_bytes(32)

    def is_trainer(self, token: bytes) -> bool:
        return hmac.compare_digest(token, self._trainer)

    def episode_id(self, idempotency_key: bytes) -> str:
        """A retried start arrives at the same id. Nothing of the task goes into it."""
        return blake2b(idempotency_key, key=self._key, person=b"id", digest_size=12).hexdigest()

    def for_episode(self, id: str) -> str:
        return f"{id}-{blake2b(id.encode(), key=self._key, person=b'token', digest_size=20).hexdigest()}"

    def episode_of(self, token: bytes) -> str | None:
        id = token.partition(b"-")[0].decode("latin-1")
        return id if hmac.compare_digest(token, self.for_episode(id).encode()) else None
