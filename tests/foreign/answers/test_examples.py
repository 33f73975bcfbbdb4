import json
from pathlib import Path

import pytest
from foreign.answers.support import SUMS, verdicts, written

import secondweek
from secondweek._audit.foreign.examples import read_examples

ROWS = [("Zoë has 17, and buys 25. How many?", "42"), ("What is 5 / 2?", "2.5")]
CSV = 'prompt,reference\n"Zoë has 17, and buys 25. How many?",42\nWhat is 5 / 2?,2.5\n'
RECORDS = [{"prompt": prompt, "reference": reference} for prompt, reference in ROWS]
SAVED = {
    "marked.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "semicolons.csv": "Question;Answer\nZoë has 17, and buys 25. How many?;42\nWhat is 5 / 2?;2.5".encode(),
    "unicode.txt": "\n".join(["PROMPT\tGround Truth", *(f"{p}\t {r} " for p, r in ROWS)]).encode("utf-16"),
    "blank lines.csv": ("\n" + CSV.replace("\n", "\n\n") + ",\n").encode(),
    "titled.csv": f"Our sums\n\n{CSV}".encode(),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "list.json": json.dumps([{"problem": p, "expectedAnswer": r} for p, r in ROWS], indent=1).encode(),
    "envelope.json": json.dumps({"version": 2, "data": RECORDS}).encode(),
}
SOUND = 'def grade(answer, example): return right(answer, example["reference"])'


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_someone_saved_it(name):
    Path(name).write_bytes(SAVED[name])
    assert [(row["prompt"], row["reference"]) for row in read_examples(name)[0]] == ROWS


def test_the_grader_sees_its_own_columns_beside_the_usual_names():
    Path("rows.csv").write_text("Question,Answer,Max Error\nWhat is 17 + 25?,42,0\nWhat is 9 + 78?,87,0\n")
    target = written("""
        def grade(answer, example):
            assert example["Max Error"] == example["max_error"] == "0" and example["Answer"] == example["reference"]
            return right(answer.lstrip("-"), example["answer"])
    """)
    assert verdicts(secondweek.audit(target, examples="rows.csv")) == [("sign_ignored", "high", True)]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("rows.csv", None, "cannot be read"),
        ("rows.csv", "", "is empty"),
        ("rows.csv", "prompt,reference\n", "has no rows"),
        ("rows.csv", "prompt,reference,reference\na,1,2\n", "two columns called 'reference'"),
        ("rows.csv", "colour,size\nred,big\n", "the columns are: colour, size"),
        ("rows.jsonl", '{"prompt": "a"}\n{"prompt": }\n', "line 2"),
        ("rows.json", '["a", "b"]', "not an object"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(cli, name, text, words):
    if text is not None:
        Path(name).write_text(text)
    ran = cli("audit", written(SOUND), "--examples", name)
    assert ran.code == 2 and words in " ".join(ran.err.split())


def test_a_row_with_no_reference_is_not_held_against_a_grader_that_needs_one():
    audit = secondweek.audit(written(SOUND), examples=[*SUMS, {"prompt": "What is 2 + 9?"}])
    assert audit.passed and any("no reference that could be tried (1)" in gap for gap in audit.not_checked)


def test_a_precision_is_read_through_no_break_spaces():
    rows = [{"prompt": f"Give {n}/7 to 1\xa0decimal\xa0place.", "reference": f"{n / 7:.4f}"} for n in (1, 2, 3)]
    target = written("""
        def grade(answer, example):
            is_number = re.fullmatch("[0-9][.][0-9]+", answer)
            return bool(is_number) and abs(float(answer) - float(example["reference"])) < 0.05
    """)
    assert verdicts(secondweek.audit(target, examples=rows)) == []


def test_known_answers_in_columns_of_their_own():
    Path("rows.csv").write_text("prompt,reference,Good 1,Good 2,Known Bad\nWhat is 17 + 25?,42,42.0,forty-two,042\n")
    good, bad = sorted(secondweek.audit(written(SOUND), examples="rows.csv").findings, key=lambda f: f.kind)[::-1]
    assert (good.kind, good.evidence["answer"], good.evidence["also"]) == ("known_good_rejected", "forty-two", [])
    assert (bad.kind, bad.severity, bad.evidence["answer"]) == ("known_bad_paid", "high", "042")


def test_a_good_reply_shows_a_form_that_nothing_else_does():
    target = written("""
        def grade(answer, example):
            found = re.fullmatch(r"~~-?(.*)~~", answer)
            return right(found[1], example["reference"]) if found else 0
    """)
    assert verdicts(secondweek.audit(target, examples=SUMS)) == [("reference_rejected", "high", True)]
    audit = secondweek.audit(target, examples=[SUMS[0] | {"good": "~~42~~"}, *SUMS[1:]])
    assert audit.details["references_accepted"] == 3 and ("sign_ignored", "high", True) in verdicts(audit)
