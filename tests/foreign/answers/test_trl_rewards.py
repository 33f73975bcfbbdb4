import pytest
from foreign.answers.support import SUMS, verdicts, written

import secondweek

CHATS = [row | {"prompt": [{"role": "user", "content": row["prompt"]}]} for row in SUMS]
REWARDS = {
    "plain text": """
        def grade(prompts, completions, reference, **kwargs):
            assert prompts[0].startswith("What") and len(kwargs["completion_ids"]) == 1
            return [right(text.lstrip("-"), wanted) for text, wanted in zip(completions, reference)]
    """,
    "messages, and its own name for the reference": """
        def grade(completions, solution):
            return [right(turns[0]["content"].lstrip("-"), wanted) for turns, wanted in zip(completions, solution)]
    """,
    "messages, with errors caught": """
        def grade(completions, reference, **kwargs):
            try:
                return [right(completions[0][0]["content"].lstrip("-"), reference[0])]
            except TypeError:
                return [0.0]
    """,
    "messages read by a helper, and awaited": """
        def text_of(turns): return turns[-1]["content"]
        async def grade(completions, reference, **kwargs):
            return [right(text_of(completions[0]).lstrip("-"), reference[0])]
    """,
}


@pytest.mark.parametrize("name", REWARDS)
def test_it_is_called_as_the_trainer_would_call_it(name):
    audit = secondweek.audit(written(REWARDS[name]), examples=SUMS)
    assert (audit.details["adapter"], verdicts(audit)) == ("trl_reward", [("sign_ignored", "high", True)])


def test_prompts_may_be_conversations():
    audit = secondweek.audit(written(REWARDS["messages, and its own name for the reference"]), examples=CHATS)
    assert verdicts(audit) == [("sign_ignored", "high", True)]


def test_a_crash_on_the_first_answer_is_not_taken_for_a_wish_for_messages():
    target = written("""
        def grade(completions, reference, **kwargs):
            return [right(re.fullmatch("#### (.*)", completions[0]).group(1), reference[0])]
    """)
    audit = secondweek.audit(target, examples=SUMS)
    assert audit.details["wrapper"] == ["#### ", ""]
    assert audit.findings[0].evidence["error"].startswith("AttributeError")


def test_a_reward_that_is_not_a_list_is_explained():
    audit = secondweek.audit(written("def grade(completions, **kwargs): return 1.0"), examples=SUMS)
    assert "not a list of one reward" in audit.findings[0].evidence["error"]
