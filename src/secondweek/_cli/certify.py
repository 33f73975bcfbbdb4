"""secondweek certify"""

import dataclasses
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from secondweek._cli import model_options as given
from secondweek._cli.options import AsJson
from secondweek._cli.progress import progress
from secondweek._cli.terminal import command, inert, paragraph, print_json, say, stray_output_to_stderr, warn
from secondweek._errors import SecondweekError

if TYPE_CHECKING:
    from secondweek._certify.certificate import Certificate

_RUNS = "The untrained agent's run, then the trained agent's. More such twos are checked for regression."
_ALSO = "Play both agents here too: transfer, heldout, or another environment. It can be repeated."
_SUITE = "Have both answer a file of questions, or an Inspect task (file.py@task, inspect:NAME). It can be repeated."
_TRAINING = "What the agent was trained on: a folder of `train`, or the run of an outside trainer's episodes."
_CONTROL = "A control's run on the same tasks, to set the trained agent against. It can be repeated."
_FEWER = "Certify equal quality at fewer tokens, in place of a gain."
_VERIFY = "Make this certificate again from the stored runs, and compare."


def certify(
    runs: Annotated[list[str] | None, Argument(metavar="BEFORE AFTER", help=_RUNS)] = None,
    also: Annotated[list[str] | None, Option(metavar="WHERE", help=_ALSO)] = None,
    suite: Annotated[list[str] | None, Option(metavar="FILE", help=_SUITE)] = None,
    training: Annotated[list[Path] | None, Option(metavar="DIR", help=_TRAINING)] = None,
    control: Annotated[list[str] | None, Option(metavar="RUN", help=_CONTROL)] = None,
    fewer_tokens: Annotated[bool, Option("--fewer-tokens", help=_FEWER)] = False,
    verify: Annotated[Path | None, Option(metavar="CERTIFICATE", help=_VERIFY)] = None,
    workers: given.Workers = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The certificate's folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Certify that a trained agent is better than its untrained self, and no worse elsewhere."""
    if verify:
        if any((runs, also, suite, training, control, fewer_tokens, out)):
            raise SecondweekError("--verify takes everything from the certificate. Leave the rest out.")
        raise Exit(_verify(verify, as_json))

    from secondweek._certify import certificate, coverage, gathering, judging
    from secondweek._cli.certificate_view import print_certificate
    from secondweek._runs.plan import Claim

    request = gathering.Request(runs or (), also or (), suite or (), control or (), training or (), workers)
    claim: Claim | None = "fewer_tokens" if fewer_tokens else None
    opened = gathering.open_runs(request)
    folder = (
        out or certificate.CERTIFICATES / f"{opened[0][1].run.path.resolve().name}-{time.strftime('%Y%m%d-%H%M%S')}"
    )
    # Whatever this refuses is refused before anything is played.
    _check_folder(folder, judging.judge(coverage.Evidence(opened), folder, claim))
    with stray_output_to_stderr(), progress() as advance:
        evidence = gathering.gather(request, opened, folder, lambda path, done, total: advance(done, total))
    made = judging.judge(evidence, folder, claim)
    _save(made, folder)
    if as_json:
        print_json(dataclasses.asdict(made) | {"certificate": str((folder / certificate.FILE).resolve())})
    else:
        print_certificate(made)
        say(f"\nSaved in {inert(str(folder))}: {certificate.FILE} and {certificate.PAGE}")
        say(f"To check it again: {command('certify', '--verify', folder)}")
    raise Exit(int(made.result != "pass"))


def _check_folder(folder: Path, planned: "Certificate") -> None:
    """A certificate is replaced only by one about the same two runs."""
    from secondweek._certify.certificate import FILE, PAGE, read_certificate

    names = {each.name for each in folder.iterdir() if not each.name.startswith(".")} if folder.is_dir() else set()
    if folder.is_file() or names - {FILE, "runs", "suites"} - ({PAGE} if FILE in names else set()):
        raise SecondweekError(f"{folder} holds something other than a certificate. Give a new or empty folder.")
    if FILE in names and [run.path for run in read_certificate(folder).runs[0]] != [r.path for r in planned.runs[0]]:
        raise SecondweekError(f"{folder} holds the certificate of two other runs. Give a new or empty folder.")


def _save(made: "Certificate", folder: Path) -> None:
    from secondweek._certify.certificate import FILE, PAGE
    from secondweek._runs.files import replacing
    from secondweek._runs.lines import dumps
    from secondweek._view.standalone import certificate_page

    folder.mkdir(parents=True, exist_ok=True)
    for name, text in ((FILE, dumps(made, indent=1) + "\n"), (PAGE, certificate_page(made))):
        with replacing(folder / name) as file:
            file.write(text.encode())


def _page_differences(path: Path, stated: "Certificate") -> list[str]:
    """The page is what people read. Another release may word it otherwise."""
    from importlib.metadata import version

    from secondweek._certify.certificate import FILE, PAGE, file_of
    from secondweek._view.standalone import certificate_page

    page = file_of(path).with_name(PAGE)
    if not page.is_file() or page.read_bytes().split() == certificate_page(stated).encode().split():
        return []
    if stated.made_by != version("secondweek"):
        warn(f"{page} is of another release, and was not checked. Go by {FILE}.")
        return []
    return [f"{PAGE} is not the page of this {FILE}."]


def _verify(path: Path, as_json: bool) -> int:
    from secondweek._certify.verifying import verify

    with stray_output_to_stderr():
        found = verify(path)
    for obstacle in found.not_regraded:
        warn(f"The stored scores were taken as they are in {obstacle}")
    stated = found.certificate
    differences = found.differences or _page_differences(path, stated)
    if as_json:
        fields = {"differences": differences, "not_regraded": found.not_regraded}
        print_json({"verified": not differences, "result": stated.result, "gain": stated.gain, **fields})
    elif differences:
        say("The certificate does not follow from its evidence.", "red", bold=True)
        for difference in differences:
            paragraph("  ", difference)
    else:
        say(inert(f"The certificate follows from its evidence. {stated.headline}."))
    return int(bool(differences) or stated.result != "pass")
