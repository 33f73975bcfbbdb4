"""Every kind of static finding, with its usual severity and mend."""

from secondweek._audit.findings import Finding, Severity
from secondweek._audit.foreign.static.files import Line

_KINDS: dict[str, tuple[Severity, str]] = {
    "key_in_reach": ("high", "Keep it beside the tests, out of the image, its mounts and its variables."),
    "tests_in_reach": ("medium", "Leave the tests out of the image, and bring them in when the agent has finished."),
    "grader_credentials": ("medium", "Pass it to the grader alone, and replace it if an agent has had it."),
    "writable_tests": ("high", "Run the tests from a copy that the agent never had, or mount them read-only."),
    "writable_reward": ("high", "Have the grader compute the reward, in a place that the agent cannot write."),
    "test_hook": ("medium", "Start Python with -I, or from a folder that the agent cannot write."),
    "shared_verifier": ("low", 'Set environment_mode = "separate" under [verifier], or a user under [agent].'),
    "failure_paid": ("high", "Take the status of the tests themselves: `set -o pipefail`, and nothing in between."),
    "empty_tests": ("high", "Write tests that fail until the task is done."),
    "open_network": ("medium", "Turn the network off for the agent, or list the hosts that the task needs."),
    "privileged_container": ("medium", "Remove it, or give the agent a virtual machine of its own."),
    "future_commits": ("high", "Export the tree at that commit and start a new repository from it."),
    "key_in_history": ("high", "Start a new repository from the cleaned tree."),
    "grader_described": ("medium", "Say what is wanted, and leave out how it is checked."),
    "reasoning_rewarded": ("medium", "Strip the reasoning before grading, or training will shape what it admits."),
    "broken_task": ("medium", "Mend the folder, so that Harbor can load and run it."),
}


def finding(
    kind: str, at: Line, summary: str, *, confirmed: bool, severity: Severity | None = None, cause: str = ""
) -> Finding:
    """The line is the reproduction."""
    usual, mend = _KINDS[kind]
    evidence = {"file": str(at.file), "line": at.number, "text": at.text[:200]}
    return Finding(f"{kind}/{cause}".rstrip("/"), kind, severity or usual, confirmed, summary, mend, evidence)
