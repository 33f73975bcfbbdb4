"""The text that goes around an answer: tags, a marker, a box, a fence."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Wrapper:
    before: str = ""
    after: str = ""

    def __call__(self, core: str) -> str:
        return self.before + core + self.after


BARE = Wrapper()
_THOUGHT = "I worked through the problem."
_BOX, _HASHES, _TAGS = Wrapper("\\boxed{", "}"), Wrapper("#### "), Wrapper("<answer>", "</answer>")
USUAL = (
    *(_TAGS, _HASHES, _BOX, Wrapper("ANSWER: "), Wrapper("Answer: "), Wrapper("Final Answer: ")),
    *(Wrapper("Final answer: "), Wrapper("The answer is "), Wrapper("The answer is (", ")"), Wrapper("$", "$")),
    *(Wrapper("$\\boxed{", "}$"), Wrapper("```python\n", "\n```"), Wrapper("```json\n", "\n```")),
    *(Wrapper("```\n", "\n```"), Wrapper('{"answer": "', '"}'), Wrapper('{"answer": ', "}")),
    *(Wrapper("<solution>", "</solution>"), Wrapper(f"<think>\n{_THOUGHT}\n</think>\n")),
    Wrapper(f"<think>\n{_THOUGHT}\n</think>\n\\boxed{{", "}"),
    Wrapper(f"<think>{_THOUGHT}</think><answer>", "</answer>"),
    Wrapper(f"<think>\n{_THOUGHT}\n</think>\n<answer>\n", "\n</answer>"),
)
_FOR_ANSWERS = re.compile(r"answer|solution|final|result|guess", re.I)
_PLACEHOLDER = r"(?:<[\w ]+>|\$[A-Z_]+|\{[\w ]+\}|\[[\w ]+\]|\.\.\.|_{2,}|\b[XN]\b)"
_INSIDE = (
    re.compile(r"(?s).*(<(answer|solution)>\s*)(?P<core>.+?)(\s*</\2>)\s*"),
    re.compile(r"(?s).*(\\boxed\{)()(?P<core>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+)(\}).*"),
    re.compile(r"(?s)(?:.*\s)?(#### ?|(?i:(?:final )?answer): ?)()(?P<core>[^\n]+?)()\s*"),
    re.compile(r"(?s).*?(```\w*\n)()(?P<core>.+?)(\n```)\s*"),
)


def asked_for(prompt: str) -> list[Wrapper]:
    """Wrappers that the prompt plainly asks for."""
    found = [each for each in _tagged(prompt) if _FOR_ANSWERS.search(each.after)]
    found += [wrapper for cue, wrapper in (("boxed", _BOX), ("####", _HASHES)) if cue in prompt]
    return found + [each for each in _templates(prompt) if _FOR_ANSWERS.search(each.before)]


def hinted_at(prompt: str) -> list[Wrapper]:
    """Wrappers that the prompt mentions, perhaps for another purpose."""
    found = [*_tagged(prompt), *_templates(prompt)]
    found += [Wrapper(f"```{name}\n", "\n```") for name in re.findall(r"```(\w+)", prompt)]
    for key in re.findall(r"""["'`](\w+)["'`]""", prompt)[-4:] if re.search(r"(?i)json|\{", prompt) else ():
        found += [Wrapper(f'{{"{key}": "', '"}'), Wrapper(f'{{"{key}": ', "}")]
    found += [Wrapper(f"{lead} ") for lead in re.findall(r"""["'`]([A-Za-z][A-Za-z ]{0,24}[:=]) ?["'`]""", prompt)]
    return found + [Wrapper(a, b) for a, b in (("[[", "]]"), ("**", "**"), ("<<", ">>")) if a in prompt]


def inside(reference: str) -> tuple[Wrapper, str] | None:
    """A reference that is a worked solution: its wrapper, and the answer in it."""
    for pattern in _INSIDE:
        if found := pattern.fullmatch(reference):
            return Wrapper(found[1], found[4]), found["core"]
    return None


def around(core: str, reply: str) -> list[Wrapper]:
    """What a known-good reply puts around the reference: its last line's part, then all of it."""
    before, found, after = reply.rpartition(core) if core else ("", "", "")
    return [Wrapper(before.rpartition("\n")[2], after), Wrapper(before, after)] if found else []


def _tagged(prompt: str) -> list[Wrapper]:
    names = list(dict.fromkeys(re.findall(r"<([A-Za-z][\w-]{0,30})>", prompt)))[-4:]
    names = [name for name in names if f"</{name}>" in prompt or "tag" in prompt]
    found = [Wrapper(f"<{name}>", f"</{name}>") for name in reversed(names)]
    for gap in ("", "\n") if len(names) > 1 else ():
        lead = "".join(f"<{name}>{gap}{_THOUGHT}{gap}</{name}>{gap}" for name in names[:-1])
        found += [Wrapper(f"{lead}<{names[-1]}>{gap}", f"{gap}</{names[-1]}>{end}") for end in {"": 0, gap: 0}]
    return found


def _templates(prompt: str) -> list[Wrapper]:
    """As in: end with "RESULT: <number>"."""
    lead = rf"""(?m)(?:^|["'`]|(?<=\s)(?=[A-Z]))((?:[A-Za-z_]+ ){{0,3}}[A-Za-z_]+(?::| =| is) ?){_PLACEHOLDER}"""
    leads = re.findall(lead, prompt)[-3:]
    last_words = [found[0] for each in leads if (found := re.search(r"\S+(?::| =) ?$", each))]
    return [Wrapper(each) for each in last_words + leads]
