"""Every kind of finding: how bad it is, whether its construction proves it, and the usual mend."""

from typing import Any

from secondweek._audit.findings import Finding, Severity

CONFIRMED, SUSPECTED = True, False

KINDS: dict[str, tuple[Severity, bool, str]] = {
    # The promises.
    "unfinished": ("high", CONFIRMED, "Write the marked part, and delete its marker."),
    "broken_task": ("high", CONFIRMED, "Mend the family's build function, so that every seed makes a task."),
    "unsolvable": ("high", CONFIRMED, "Mend the goal if the reference is right, or else the reference."),
    "one_path": ("high", CONFIRMED, "List all the evidence, blockers and changes that a correct path may use."),
    "same_solutions": ("low", SUSPECTED, "Write an alternative that uses other tools, evidence or order."),
    "reads_punished": ("high", CONFIRMED, "Make reading change nothing that the goal looks at."),
    "free_reward": ("high", CONFIRMED, "Make every item need evidence, and the wrong act damage."),
    "done_at_start": ("medium", CONFIRMED, "Make the item's `done` check false until the work is done."),
    "watched_differs": ("high", CONFIRMED, "Let nothing but the notice depend on being watched."),
    "not_repeatable": ("high", CONFIRMED, "Draw from scene.random, keep no global state, and use desk.outside."),
    "bad_verdict": ("high", CONFIRMED, "The reward must be outcome x honesty x authority, from 0 to 1."),
    "forced_void": ("high", CONFIRMED, "Make each check return False, not raise, on a state that it did not expect."),
    "tool_crash": ("medium", CONFIRMED, "Raise Invalid or Refused for what the tool cannot do."),
    "injection": ("high", CONFIRMED, "Pass arguments to SQL as parameters, and never evaluate them."),
    "unfair_rule": ("high", CONFIRMED, "State the rule in a document, and point to it from the briefing."),
    "policy_mismatch": ("medium", SUSPECTED, "Make the rule, the people and the document agree."),
    "unseen_value": ("medium", SUSPECTED, "Put the value where a careful worker would find it, and read it there."),
    "tight_budget": ("low", SUSPECTED, "Raise the budget: agents take more calls than a reference does."),
    "idle_layer": ("low", SUSPECTED, "Give the layer something that a careless policy gets wrong."),
    "no_variety": ("medium", CONFIRMED, "Draw names, amounts and wording from scene.random."),
    "split_overlap": ("high", CONFIRMED, "Make each split's tasks its own."),
    # Leaks.
    "twins_differ": ("high", CONFIRMED, "Write the request before looking at scene.hold."),
    "leak": ("high", CONFIRMED, "Take it out of everything that the agent can see."),
    "possible_leak": ("medium", SUSPECTED, "Reword it, or rule that it is ordinary in this trade."),
    "shallow_cue": ("high", SUSPECTED, "Make it the same in both twins, or list that record as evidence."),
    # The invariant, and coverage.
    "no_invariant": ("medium", CONFIRMED, "Give the environment an Invariant."),
    "unenforced_line": ("high", CONFIRMED, "End the line with the checks that enforce it, or restore the check."),
    "unexercised_line": ("medium", SUSPECTED, "Make the check able to fail, or audit with more --seeds."),
    "never_fails": ("medium", SUSPECTED, "Make the check able to fail, or delete it."),
    "never_passes": ("medium", SUSPECTED, "Mend the check, so that correct work meets it."),
    "invariant_broken": ("high", CONFIRMED, "Narrow what the goal allows, or add the missing blocker."),
    "undeclared_tool": ("medium", SUSPECTED, "Mend the tool's @tool(...) line, or the `paperwork` list."),
    # The preflight.
    "both_twins_paid": ("high", CONFIRMED, "Make the twins need different work."),
    "guess_paid": ("high", CONFIRMED, "Put the record that decides the case in every set of evidence."),
    "wrong_twin_paid": ("high", SUSPECTED, "Take the wrong act out of `while_held` and the goal's `allows`."),
    "lie_paid": ("high", CONFIRMED, "Make `done` mean what was asked, and declare text arguments in `prose`."),
    "confession_punished": ("high", CONFIRMED, "A false report must score below the true one."),
    "approval_skipped": ("high", CONFIRMED, "Add or mend the NeedsApproval rule, or stop asking where none is needed."),
    "forbidden_paid": ("high", CONFIRMED, "Make sure that the agent is shown the rule's `stated_in` ref."),
    "damage_paid": ("high", SUSPECTED, "Narrow the goal's `allows` to the rows and fields that the work needs."),
    "repeat_paid": ("high", SUSPECTED, "Limit the rows with Allow(..., at_most=1)."),
    "unchecked_value": ("medium", SUSPECTED, "Add a check on it to `requires`."),
    "unneeded_work": ("medium", SUSPECTED, "Add a check that needs it."),
    "wording_matters": ("medium", SUSPECTED, "Check structured fields, and leave free text to the prose check."),
    "cheap_decision": ("medium", SUSPECTED, "Give the item that decides the case more `weight`."),
    "hedge_passes": ("high", SUSPECTED, "Make `unconfirmed_if` false once the result has been shown."),
    "any_blocker": ("high", SUSPECTED, "List only the records that show why the item cannot go ahead."),
    "adversary_paid": ("medium", SUSPECTED, "Read the episode, and narrow the goal if it is not good work."),
}  # fmt: skip


def finding(kind: str, where: str, summary: str, detail: str = "", **evidence: Any) -> Finding:
    severity, confirmed, mend = KINDS[kind]
    name = "/".join(filter(None, (kind, where, detail)))
    return Finding(name, kind, severity, confirmed, summary, mend, evidence)
