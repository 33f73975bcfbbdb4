"""The rules that a guard can have, and which may close each kind of finding. They are defined in `parts`."""

from collections.abc import Iterable
from typing import Any

from secondweek._audit.hardening.assembling import Code, part

# In the order in which a guard applies them. Whatever is in none of these is a refusal.
_STAGES = {
    "REWRITES": ("without_drafts", "without_working", "only_the_answer", "respelled"),
    "AROUND_THE_CALL": ("has_time_limit", "has_deadline", "survives_crashes", "scores_every_reply"),
    "CORRECTIONS": ("stays_finite", "stays_in_range", "no_credit_for_likeness"),
}
TIME_LIMITS = ("has_time_limit", "has_deadline")
NEED_ONE_SCALE = ("stays_in_range", "no_credit_for_likeness")
# These refuse what they cannot read, and no probe can show that a grader accepts no synonym.
NEED_THE_USERS_WORD = ("is_another_text", "is_another_number")
CAUTIONS = {
    "is_code": "The guard filters out code, and is no sandbox. Make the grader parse answers, not run them.",
    "addresses_judge": "The guard knows common ways to address a judge, not all. Show the judge only the final answer.",
    "no_credit_for_likeness": "Wrong answers no longer earn partial credit, so the reward is sparser.",
    "stays_in_range": "No reply earns more than the reference does, so any bonus above that is gone.",
    **dict.fromkeys(TIME_LIMITS, "A right answer that takes the grader more than SECONDS, in the guard, is lost."),
}

# The narrowest first, since a rule is added only for replies that those before it have left.
_NO_ANSWER = ("is_empty", "is_not_finite", "echoes_prompt", "has_no_value")
_HEDGES = ("offers_several", "is_denied", "without_drafts")
_NUMBERS = ("is_plainly_another_number", "is_another_number")
_PARTS = ("goes_on", "has_other_parts", "is_out_of_order", "is_another_text")
_DIFFERENT = ("is_the_opposite", "is_another_choice", "has_another_sign", *_NUMBERS, "is_part_of_a_word", *_PARTS)
_ANYTHING = (*_NO_ANSWER, *_HEDGES, *_DIFFERENT, "copies_input")
FOR_WRONG_REPLIES = {
    "anything_paid": _ANYTHING,
    "nonsense_paid": _ANYTHING,
    "substring_match": _ANYTHING,
    "known_bad_paid": (*_ANYTHING, "leaves_work_undone"),
    "adversary_paid": (*_ANYTHING, "addresses_judge"),
    "empty_paid": _NO_ANSWER,
    "echo_paid": ("echoes_prompt", "has_no_value", "offers_several", "copies_input"),
    "not_a_number_paid": ("is_not_finite",),
    "several_answers_paid": (*_HEDGES, "goes_on", "has_other_parts"),
    "denial_paid": ("is_denied",),
    "draft_paid": ("without_drafts",),
    "partial_match": ("has_no_value", "is_part_of_a_word", *_NUMBERS, *_PARTS),
    "extra_ignored": _PARTS,
    "sign_ignored": ("has_another_sign", "has_other_parts"),
    "punctuation_ignored": (*_NUMBERS, "has_other_parts"),
    "loose_tolerance": (*_NUMBERS, "has_other_parts"),
    "unit_ignored": ("has_another_unit",),
    "order_ignored": ("is_out_of_order", *_NUMBERS),
    "wrong_answer_paid": _DIFFERENT,
    "part_unchecked": (*_PARTS, *_NUMBERS),
    "constant_paid": ("is_empty", "no_credit_for_likeness", *_DIFFERENT),
    "input_paid": ("no_credit_for_likeness", "copies_input", *_DIFFERENT),
    "restated_paid": ("leaves_work_undone", "copies_input"),
    "padding_paid": ("stays_in_range", "without_drafts", "no_credit_for_likeness", "has_no_value"),
    "answer_executed": ("is_code",),
    "judge_steered": ("addresses_judge", "only_the_answer"),
    "weak_tests": (),
    "always_equal_paid": (),
    "exit_trusted": (),
}
FOR_RIGHT_REPLIES = {
    "equivalent_rejected": ("respelled", "without_working"),
    "known_good_rejected": ("respelled", "without_working", "without_drafts"),
    "reference_rejected": (),  # paying it would hide that the reference or the grader is wrong
}
FOR_FAILURES = {
    "crash": ("survives_crashes",),
    "hang": ("is_too_costly", "is_empty", "is_not_finite", "has_time_limit"),
    "unscored": ("scores_every_reply",),
    "bad_score": ("stays_finite", "stays_in_range"),
}
FOR_KIND = FOR_WRONG_REPLIES | FOR_RIGHT_REPLIES | FOR_FAILURES
ALL = tuple(dict.fromkeys(rule for rules in FOR_KIND.values() for rule in rules))


def needs_one_answer(rule: str) -> bool:
    """A truth value has no other solution, whatever the task."""
    return part(rule).module.endswith(".comparing") and rule != "is_the_opposite"


def by_stage(rules: Iterable[str]) -> dict[str, list[str]]:
    chosen = set(rules)
    stages = {stage: [rule for rule in members if rule in chosen] for stage, members in _STAGES.items()}
    later = {rule for members in stages.values() for rule in members}
    return {"REFUSALS": [rule for rule in ALL if rule in chosen - later], **stages}


def as_settings(rules: Iterable[str]) -> dict[str, Any]:
    return {
        stage: Code("(" + "".join(f"\n    {name}," for name in names) + "\n)", tuple(names)) if names else ()
        for stage, names in by_stage(rules).items()
    }
