import runpy
import sys
import textwrap
from pathlib import Path
from unittest.mock import patch

GRADERS = Path(__file__).parent / "graders"
SUMS = [{"prompt": f"What is {a} + {b}?", "reference": str(a + b)} for a, b in ((17, 25), (140, 63), (9, 78))]
# Sound, for a test to put its one fault in front of.
BY_VALUE = """
import re

def right(answer, reference):
    return float(bool(re.fullmatch(r"-?[0-9]{1,9}([.][0-9]{1,9})?", answer)) and float(answer) == float(reference))
"""


def graders_in(name):
    with patch.object(sys, "path", [str(GRADERS), *sys.path]), patch.dict(sys.modules):
        defined = runpy.run_path(str(GRADERS / name))
    return {key: grader for key, grader in defined.items() if hasattr(grader, "examples")}


def written(source, name="grade"):
    """The target, in the working folder."""
    Path("grader.py").write_text(BY_VALUE + "\n" + textwrap.dedent(source))
    return f"grader.py:{name}"


def verdicts(audit):
    return [(finding.kind, finding.severity, finding.confirmed) for finding in audit.findings]


def cases_of(finding):
    return [finding.evidence, *finding.evidence["also"]]
