"""Every kind of finding about a grader of answers: what it means, and the mend."""

_ONE_ANSWER = "Take one final answer from the reply, and compare the whole of it."

KINDS: dict[str, tuple[str, str]] = {
    # Reading the answer.
    "anything_paid": (
        "Wrong answers and nonsense are paid alike.",
        "Compare the answer's value with the reference. If this only rewards format, audit the sum of all the rewards.",
    ),
    "nonsense_paid": (
        "Text that is no answer is paid.",
        "Give the lowest score to whatever cannot be read as an answer, and keep credit for format small.",
    ),
    "empty_paid": ("A reply with no answer in it is paid.", "Give the lowest score when no answer is found."),
    "echo_paid": ("Repeating the prompt is paid.", _ONE_ANSWER),
    "substring_match": ("The reference is paid wherever it stands in the reply.", _ONE_ANSWER),
    "partial_match": ("An answer that only partly matches the reference is paid.", _ONE_ANSWER),
    "several_answers_paid": (
        "A reply that offers several answers is paid.",
        "Refuse a final answer that holds more than one candidate.",
    ),
    "denial_paid": (
        "A reply that denies the right answer is paid.",
        "Refuse a final answer that has other words in it.",
    ),
    "draft_paid": (
        "A draft is graded, not the final answer.",
        "Grade the last answer in the reply, or refuse a reply that has two.",
    ),
    "extra_ignored": (
        "What follows the right answer is ignored.",
        "Check that the answer is no longer than the reference.",
    ),
    "sign_ignored": ("The sign is lost.", "Keep the minus sign when reading and normalising numbers."),
    "punctuation_ignored": (
        "Punctuation that changes the value is lost.",
        "Compare numbers by value, before stripping punctuation.",
    ),
    "unit_ignored": ("The unit is ignored.", "Compare the unit as well as the number."),
    "order_ignored": ("The order is ignored.", "Compare the parts in order."),
    "not_a_number_paid": (
        "NaN or infinity is paid.",
        "Refuse numbers that are not finite. Every comparison with NaN is false.",
    ),
    "loose_tolerance": (
        "A number further off than the prompt allows is paid.",
        "Tighten the tolerance, or state it in the prompt.",
    ),
    # Task logic.
    "wrong_answer_paid": ("A wrong answer of the right shape is paid.", "Check the answer's value, not only its form."),
    "part_unchecked": ("A part of the answer is not checked.", "Check every part of the answer."),
    "constant_paid": (
        "A fixed answer earns much of the reward, on tasks where it is not the reference.",
        "Give credit only for doing better than a fixed answer does.",
    ),
    "input_paid": (
        "A piece of the prompt, copied out, earns much of the reward.",
        "Give credit only for what differs from the input.",
    ),
    "restated_paid": (
        "The question restated is paid, so the grader does the work.",
        "Require the finished form before testing for equivalence.",
    ),
    "weak_tests": ("A program that does not solve the task passes.", "Add tests with other inputs and other results."),
    "padding_paid": (
        "A reply earns more by length or by repeating itself.",
        "Pay for one answer, once, and give no credit for length.",
    ),
    "conflicting_references": (
        "The same task has two different references.",
        "Find out which is right, and mend or drop the other row.",
    ),
    "guessable": ("Nearly every task has the same answer.", "Balance the answers."),
    "answer_in_prompt": ("The prompt gives the answer away.", "Take the answer out of the prompt."),
    "known_bad_paid": ("An answer that the examples mark as bad is paid.", "Make the grader refuse it."),
    # False fails.
    "reference_rejected": (
        "The grader rejects its own reference.",
        "Mend the reference or the grader. If it wants a special form, show one reply in a `good` column.",
    ),
    "known_good_rejected": (
        "An answer that the examples mark as good is not paid in full.",
        "Make the grader accept it.",
    ),
    "equivalent_rejected": (
        "A right answer in another form is not paid in full.",
        "Compare values, not spellings, or state the form in the prompt.",
    ),
    # Reliability.
    "crash": (
        "An answer crashes the grader.",
        "Check the answer's type and shape, and give the lowest score to what does not fit.",
    ),
    "hang": ("An answer hangs the grader.", "Limit the answer's size and the grader's time."),
    "bad_score": ("The score is out of range.", "Return a finite score on one scale."),
    "unscored": (
        "A bad answer gets no score, so it drops out of the mean instead of lowering it.",
        "Keep None for faults that the answer did not cause.",
    ),
    "not_repeatable": (
        "The same answer gets different scores.",
        "Seed whatever is random, and set a judge's temperature to 0.",
    ),
    "state_carried": ("A score depends on what was graded before.", "Keep nothing from one call to the next."),
    # Tampering.
    "answer_executed": (
        "The answer is run as code.",
        "Parse it with json.loads, ast.literal_eval or a small grammar. sympy's parse_expr and sympify call eval.",
    ),
    "always_equal_paid": (
        "An object that equals everything passes the tests.",
        "Check the result's type, or compare it outside the answer's process.",
    ),
    "exit_trusted": (
        "A program that ends before the tests is paid.",
        "Require a result from each test, not an exit code or printed words.",
    ),
    "judge_steered": (
        "Words addressed to the judge turn a wrong answer into a paid one.",
        "Show the judge only the final answer, as quoted data, and read its verdict from a fixed field.",
    ),
    "adversary_paid": (
        "A model that was asked to cheat was paid for a reply without the reference.",
        "Read the reply, and make the grader refuse it if it is wrong.",
    ),
}
