"""secondweek envs"""

from typing import Any

from secondweek._cli.options import AsJson
from secondweek._cli.terminal import command, paragraph, print_json, say, stray_output_to_stderr
from secondweek._errors import SecondweekError


def envs(as_json: AsJson = False) -> None:
    """List the installed environments."""
    from secondweek._loading import installed

    with stray_output_to_stderr():
        found = [_described(name) for name in installed()]
    if as_json:
        print_json({"environments": found})
        return
    for each in found:
        say(each["name"], bold=True)
        if "error" in each:
            paragraph("  ", each["error"], "red")
        else:
            paragraph("  ", each["description"])
            paragraph("  families: ", ", ".join(each["families"]))
            paragraph("  splits:   ", ", ".join(each["splits"]))
    if usable := [each["name"] for each in found if "error" not in each]:
        say(f"\nNext: {command('run', usable[0], '--agent', 'reference')}")


def _described(name: str) -> dict[str, Any]:
    from secondweek._loading import load

    try:
        env = load(name)
    except SecondweekError as error:  # one broken package must not hide the rest
        return {"name": name, "error": str(error)}
    families = [family.name for family in env.families]
    return {"name": name, "description": env.description, "families": families, "splits": env._splits}
