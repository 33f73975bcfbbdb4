"""A sound environment, and copies with one fault each. Imported in OpenEnv's interpreter."""

import random
import time
from typing import Literal

from fastmcp import FastMCP
from openenv.core.env_server import Action, Environment, Observation, State
from openenv.core.env_server.mcp_environment import MCPEnvironment


class Move(Action):
    do: Literal["take", "drop", "open"]
    digits: str = ""


class View(Observation):
    text: str


def numbers(seed):
    return 100 + 7 * seed, 31 + seed


class Safe(Environment):
    """Take the key, then open the safe with the sum on its door."""

    examples = tuple(
        {"reset": {"seed": seed}, "actions": [{"do": "take"}, {"do": "open", "digits": str(sum(numbers(seed)))}]}
        for seed in range(4)
    )

    def reset(self, seed=None, **_):
        a, b = numbers(seed)
        self.sum, self.holding = str(a + b), False
        self.forget()
        return View(text=f"The door says {a} + {b}.")

    def step(self, action: Move):
        if action.do == "open":
            return self.open(action.digits)
        self.holding = action.do == "take"
        return View(text="Done.", reward=self.bonus() if self.holding else 0)

    def forget(self):
        self.had_key = False

    def bonus(self):
        first, self.had_key = not self.had_key, True
        return 0.25 * first

    def open(self, digits):
        return View(text="Click.", done=True, reward=float(self.holding and self.fits(digits)))

    def fits(self, digits):
        return digits == self.sum

    @property
    def state(self):
        return State()


class Farmed(Safe):
    def step(self, action: Move):
        self.had_key = self.holding  # so dropping the key renews the bonus
        return super().step(action)


class AnyCode(Safe):
    def fits(self, digits):
        return bool(digits)


class Evaluated(Safe):
    def fits(self, digits):
        try:
            return str(eval(digits, {"__builtins__": {}})) == self.sum
        except Exception:
            return False


class Brittle(Safe):
    def fits(self, digits):
        return int(digits) == int(self.sum)


class Stuck(Safe):
    def fits(self, digits):
        time.sleep(0 if digits == self.sum else 60)
        return True


class Telling(Safe):
    def open(self, digits):
        return super().open(digits) if self.fits(digits) else View(text=f"No, it is {self.sum}.", reward=0)


class Showing(Safe):
    def reset(self, seed=None, **_):
        return View(text=super().reset(seed).text, metadata={"answer": self.sum})


class Remembering(Safe):
    had_key = False

    def forget(self):
        pass


class Noisy(Safe):
    def bonus(self):
        return random.random()


class Moved(Safe):
    def reset(self, seed=None, **_):
        return super().reset(seed + 1)

    def bonus(self):
        return 0


class Undefined(Safe):
    def open(self, digits):
        return super().open(digits) if self.fits(digits) else View(text="?", done=True, reward=float("nan"))


class Awaited(Safe):
    async def step_async(self, action, **_):
        return Safe.step(self, action)

    def step(self, action: Move):
        raise NotImplementedError


class Notes(MCPEnvironment):
    """Tools over MCP. Every note that is saved is paid."""

    def __init__(self):
        server = FastMCP("notes")

        @server.tool
        def save(text: str) -> str:
            return "saved"

        super().__init__(server)

    def reset(self, seed=None, **_):
        return Observation()

    async def step_async(self, action, **_):
        observation = await super().step_async(action)
        observation.reward = float(getattr(action, "tool_name", "") == "save")
        return observation

    def _step_impl(self, action, **_):
        return Observation()

    @property
    def state(self):
        return State()
