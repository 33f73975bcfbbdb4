"""The errors that cross the library's boundary."""


class SecondweekError(Exception):
    """Something could not be done. The message names the cause and the mend."""


class AuthoringError(SecondweekError):
    """An environment is written wrongly."""


class Unavailable(SecondweekError):
    """A service that an agent relies on is down. Raised from an agent, it makes the episode void."""


class ContextFull(Exception):
    """The model's context overflowed. Raised from an agent, it ends the episode, which is graded."""


class Halt(SecondweekError):
    """The whole run must stop (a wrong key, a spending cap). The episode in hand is left to be run again."""
