import shutil
from pathlib import Path

import pytest
from measure.making import careful, lying, make
from runs.support import lines_in
from runs.test_models import server, settings  # noqa: F401

from secondweek import SecondweekError
from secondweek._analysis import ablate, predict, read_ablation
from secondweek._analysis.ablating import ARMS
from secondweek._analysis.production import Observed, read_production
from secondweek._runs import open_run

ABLATE = ("ablate", "shop.py", "--agent", "always-act", "--out", "a")


def make_ablation(folder, agent, n=20):
    for name, layers in ARMS.items():
        is_clean = name == "clean-room"
        make(f"{folder}/{name}", agent, n // 2 if is_clean else n, layers=layers, clean_room=is_clean)
    Path(folder, "ablation.json").write_text('{"format": 1}')
    return folder


def test_the_clean_room_flatters_an_agent_that_never_looks(cli):
    found = cli(*ABLATE, "-n", 3, "--json").json
    clean, full = found["arms"]["clean-room"], found["arms"]["all"]
    assert (len(found["arms"]), found["episodes"], found["planned"]) == (11, 42, 42)
    assert (clean["reward"], full["reward"], clean["against_all"]) == (1, 0, 1)
    assert clean["against_all_count"] == {"n": 2, "clusters": 2, "void": 0}
    assert {stored.head.task.layers for stored in open_run("a/only-intent")} == {("intent",)}


def test_it_resumes_grows_and_refuses_another_agent(cli):
    cli(*ABLATE, "-n", 2)
    kept = lines_in("a/all")
    shutil.rmtree("a/none")
    assert read_ablation("a").layers["intent"].alone.value is None
    assert "21 of 21" in cli(*ABLATE).out and lines_in("a/all") == kept
    assert "42 of 42" in cli(*ABLATE, "-n", 4).out
    assert "--agent was always-act" in cli("ablate", "shop.py", "--agent", "idle", "--out", "a").err
    assert "not an ablation" in cli(*ABLATE[:-1], "a/all").err
    assert "is an ablation" in cli("report", "a").err
    assert cli("ablate", "shop.py", "--agent", "nobody", "--out", "b").code == 2 and not Path("b").exists()


@pytest.mark.parametrize("cap", [{"max_total_tokens": 1000}, {"max_cost": "0.0011"}])
def test_a_cap_is_for_all_the_arms_together(server, cap):  # noqa: F811
    for _ in range(2):
        assert "cap" in ablate(settings(server, **cap), "a", workers=1).stopped and server.requests == 10


def test_the_loss_is_laid_at_the_layer_that_causes_it():
    def weak(seat, job):
        (lying if "coordination" in job.task.layers else careful)(seat)

    layers = read_ablation(make_ablation("a", weak, n=12)).layers
    effects = {name: (each.alone.value, each.on_top.value) for name, each in layers.items()}
    assert effects == {"intent": (0, 0), "observability": (0, 0), "coordination": (-1, -1), "adversity": (0, 0)}
    assert layers["coordination"].alone.is_below_zero and not layers["intent"].alone.is_below_zero


def test_prediction_finds_the_layer_that_carries_it(cli):
    for skill in range(9):

        def agent(seat, job, skill=skill):
            (lying if "intent" in job.task.layers and job.number > skill else careful)(seat)

        make_ablation(f"a{skill}", agent, n=8)
    folders = [f"a{skill}" for skill in range(9)]
    Path("t.csv").write_text("Agent,Failure rate\n" + "".join(f"A{n},{40 - 4 * n}%\n" for n in range(10)))
    ran = cli("predict", *folders, "--against", "t.csv", "--json")
    assert (ran.json["result"], ran.json["full"], ran.json["clean_room"]) == ("better", 1, 0) and "A9" in ran.err
    assert [name for name, effect in ran.json["layers"].items() if effect["on_top_interval"][0] > 0] == ["intent"]
    assert "too few points" in cli("predict", *folders[:4], "--against", "t.csv").out

    Path("t.csv").write_text("workflow,failure_rate\nParcel,0.1\npallet,0.3\n")
    assert [(p.workflow, p.failure_rates["all"]) for p in predict(["a2"], "t.csv").points] == [
        ("parcel", 0.5),
        ("pallet", 1),
    ]
    assert "agent column" in cli("predict", "a1", "a2", "--against", "t.csv").err
    shutil.rmtree("a2/none")
    assert "not finished" in cli("predict", "a2", "--against", "t.csv").err


@pytest.mark.parametrize(
    "text",
    [
        "agent,failure_rate\nx,0.125\n",
        "\ufeffModel;Failure Rate\r\nx;12,5\u00a0%\r\n",
        "Rates for March\n\nagent\tnote\tfailure rate (%)\nx\tgood\t12.5\n",
        'agent,failures,total\nx,"1,000","8,000"\n',
        "agent,failures,total\nx,1.20E+02,960.0\n",
        "agent,failure_rate\nx,1.25E-01\ny,N/A\n",
        '[{"agent": "x", "failureRate": 0.125}]',
    ],
)
def test_a_table_is_read_as_people_export_it(text):
    Path("t.txt").write_text(text)
    assert read_production(Path("t.txt"))[0] == [Observed("x", None, 0.125)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("agent,failure_rate\nx,12\n", "over 100%"),
        ("agent,failure_rate\nx,12%\ny,0.5\n", r"row 2 \(y\).*one way"),
        ("agent,failure_rate\nx,-0.1\n", "not a failure rate"),
        ("agent,failure_rate\nx,0.1\nX,0.2\n", "repeats"),
        ("agent,success_rate\nx,0.1\n", "needs agent or workflow"),
        ("agent,failures,total\nx,3,2\n", "not a rate"),
        ("agent;failures;total\nx;3;2.000\n", "not a count"),
    ],
)
def test_a_doubtful_table_is_refused(text, words):
    Path("t.csv").write_text(text)
    with pytest.raises(SecondweekError, match=words):
        read_production(Path("t.csv"))
