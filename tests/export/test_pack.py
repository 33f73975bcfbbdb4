import hashlib
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml
from runs.support import edit

import secondweek
from secondweek._agents.chat import Call, Reply
from secondweek._agents.chat.loop import ChatAgent
from secondweek._export.turns import SCORES, chat_messages

SAMPLE = Path(__file__).parent / "pack_format_1"


def rows(stem):
    return [json.loads(line) for line in Path(f"{stem}.jsonl").read_text().splitlines()]


def replayed(env, task, messages):
    """Sends a trajectory's own side again, as a chat model would, and holds the answers to the rest of it."""
    with env.start(task) as episode:
        heard = list(episode.messages)
        for message in messages[len(heard) :]:
            if message["role"] != "assistant":
                continue
            heard.append(message)
            if "tool_calls" not in message and not episode.done:
                heard.append({"role": "user", "content": episode.say(message["content"])})
                continue
            episode.tell(message["content"])
            for place, call in enumerate(message.get("tool_calls", ())):
                result = episode.call(call["function"]["name"], call["function"]["arguments"], same_turn=place > 0)
                heard.append({"role": "tool", "content": result.text, "tool_call_id": call["id"]})
    assert heard == messages
    return env.grade(episode.record)


def check_replays(env, pack, split):
    tasks = {key["task_id"]: secondweek.Task(**key["task"]) for key in rows(pack / "hidden" / split / "keys")}
    for table in ("reference", "failed"):
        found = rows(pack / split / table)
        assert found
        for row in found:
            verdict = replayed(env, tasks[row["task_id"]], row["messages"])
            assert [row[name] for name in SCORES] == [getattr(verdict, name) for name in SCORES]
            assert (verdict.reward == 1) == (table == "reference")


@pytest.mark.parametrize("drill", [(), ("--drill", "decision"), ("--drill", "report")])
def test_each_trajectory_earns_its_scores_when_played_again(cli, drill):
    ran = cli("export", "finance", "-n", 2, "--split", "train", "--family", "duplicate_invoice", *drill, "--out", "p")
    assert ran.code == 0, ran.err
    check_replays(secondweek.load("finance"), Path("p"), "train")


def test_a_drill_shows_the_work_so_far_as_the_request_and_not_as_the_agents(cli):
    cli("export", "shop.py", "-n", 2, "--split", "train", "--drill", "report", "--out", "p")
    assert any("get_order" in row["messages"][1]["content"] for row in rows("p/train/reference"))
    for row in rows("p/train/reference"):
        calls = [call["function"]["name"] for m in row["messages"] for call in m.get("tool_calls", ())]
        assert calls == ["finish"]


def test_what_is_held_out_or_hidden_is_in_files_of_its_own(cli):
    ran = cli("export", "shop.py", "-n", 12, "--seed", 987654321, "--out", "p", "--json")
    assert (ran.json["tasks"], ran.json["path"]) == (24, "p")
    train, heldout = rows("p/hidden/train/keys"), rows("p/hidden/heldout/keys")
    assert not {key["pair"] for key in train} & {key["pair"] for key in heldout}
    assert [key["case"] for key in train] != ["act", "hold"] * 6
    open_files = [f for f in Path("p").rglob("*") if f.is_file() and f.suffix != ".parquet" and "hidden" not in f.parts]
    secrets = {str(each) for key in train + heldout for each in (key["pair"], key["task"]["seed"], key["family"])}
    for file in open_files:
        kept_out = {*secrets, "987654321", '"case"', "to_hold", "outcome.not_done"}
        kept_out |= {key["task_id"] for key in heldout} if "heldout" not in file.parts else set()
        assert [each for each in kept_out if each in file.read_text()] == [], file


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value


def check_files(pack):
    for file in pack.rglob("*.parquet"):
        table = pq.read_table(file).to_pylist()
        table = [row | {name: json.loads(row[name]) for name in ("tools", "task") if name in row} for row in table]
        assert without_nulls(table) == without_nulls(rows(file.with_suffix("")))
    summed = set()
    for sums in pack.rglob("SHA256SUMS"):
        for digest, name in map(str.split, sums.read_text().splitlines()):
            assert hashlib.sha256((sums.parent / name).read_bytes()).hexdigest() == digest
            summed.add(sums.parent / name)
    assert summed == {file for file in pack.rglob("*") if file.is_file() and file.name != "SHA256SUMS"}


def test_the_two_forms_agree_and_the_card_and_digests_fit_the_files(cli):
    for out in ("p", "again"):
        cli("export", "shop.py", "-n", 2, "--out", out)
    check_files(Path("p"))
    assert Path("p/SHA256SUMS").read_text() == Path("again/SHA256SUMS").read_text()
    about, card = json.loads(Path("p/pack.json").read_text()), Path("p/README.md").read_text()
    assert about["digests"]["world"] == secondweek.load("shop.py").digests.world and about["digests"]["world"] in card
    for config in yaml.safe_load(card.split("---\n")[1])["configs"]:
        for entry in config["data_files"]:
            count = about["splits"][entry["split"]][config["config_name"]]
            assert pq.read_table(Path("p", entry["path"])).num_rows == count > 0


def test_a_pack_keeps_the_files_and_columns_of_format_1(cli):
    check_files(SAMPLE)
    cli("export", "shop.py", "-n", 2, "--split", "train", "--out", "p")
    for old in SAMPLE.rglob("*.parquet"):
        assert set(pq.read_schema(old)) <= set(pq.read_schema("p" / old.relative_to(SAMPLE)))
    assert json.loads((SAMPLE / "pack.json").read_text()).keys() <= json.loads(Path("p/pack.json").read_text()).keys()


def test_a_conversation_is_what_the_model_had():
    replies = [
        Reply("Which order?"),
        Reply("Two at once.", (Call("a", "list_people", "{}"), Call("b", "tell", '{"text": "x"}'))),
        Reply("x" * 30_000),
        Reply("", (Call("c", "finish", '{"status": "failed"}'),)),
    ]

    class Model:
        def reply(self, messages, **options):
            self.history = messages
            return replies.pop(0)

    env, model = secondweek.load("shop.py"), Model()
    messages = chat_messages(secondweek.rollout(env, env.tasks(2)[0], ChatAgent(model)))
    assert [(m["role"], m["content"]) for m in messages] == [(m.role, m.content) for m in model.history]
    assert [len(m.get("tool_calls", ())) for m in messages if m["role"] == "assistant"] == [0, 2, 0, 1]


def test_a_reference_that_loses_reward_stops_the_export_and_leaves_nothing(cli, shop):
    edit(shop, 'if note["text"] == "Paid.":', "if True:")
    for form in ("pack", "harbor"):
        ran = cli("export", "shop.py", "--format", form, "--out", "out")
        assert ran.code == 2 and "does not earn full reward" in ran.err
    assert {path.name for path in Path().iterdir()} <= {"shop.py", "__pycache__"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("shop.py", "--out", "."), "holds other files"),
        (("shop.py", "--out", "shop.py"), "is a file"),
        (("shop.py", "-n", 0), "Give 1 or more"),
        (("shop.py", "--split", "test"), "Unknown split"),
        (("shop.py", "--split", "transfer"), "has no transfer split"),
        (("shop.py", "--family", "crate"), "has no family 'crate'"),
        (("shop.py", "--drill", "fire"), "Unknown drill"),
        (("shop.py", "--format", "atif"), "is no run"),
        (("nowhere", "--format", "atif"), "There is no run"),
    ],
)
def test_bad_input_is_refused_and_loses_nothing(cli, shop, arguments, words):
    before = shop.read_bytes()
    ran = cli("export", *arguments)
    assert ran.code == 2 and words in ran.err
    assert shop.read_bytes() == before and not list(Path().glob(".*/*/*"))


def test_an_empty_folder_is_filled_and_the_default_one_is_never_reused(cli):
    Path("empty").mkdir()
    assert cli("export", "shop.py", "-n", 1, "--out", "empty").code == 0
    assert Path("empty/pack.json").exists() and not list(Path("empty").glob(".*"))
    paths = [cli("export", "shop.py", "-n", 1, "--json").json["path"] for _ in range(2)]
    assert paths == [".secondweek/exports/shop-pack", ".secondweek/exports/shop-pack-2"]
