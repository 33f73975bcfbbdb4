"""secondweek new, from an author's prompt, tools and policies."""

import json
from pathlib import Path

import pytest

import secondweek
from secondweek._audit.native.auditor import UNFINISHED

AWKWARD = f'Say "hi", \'\'\' """ \\n \\N{{x}} {{0}} $name %s {UNFINISHED}: é 😀 \x1b[2J # ends with \\'
ORDER = {"type": "object", "properties": {"id": {"type": "string"}, "n": {"type": "integer"}}, "required": ["id"]}
NAMED = {"name": "get_order", "description": "Open it."}


def started(cli, *options, **files):
    for name, content in files.items():
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    ran = cli("new", "mine", *options, "--json")
    assert ran.code == 0, ran.err
    env = secondweek.load("./mine")
    return env.start(env.tasks(2, layers="none")[0])


def tools_from(cli, document):
    episode = started(cli, "--tools", "tools", tools=document)
    return episode, {tool["name"]: tool for tool in episode.tools}


def accepts(episode, name, arguments):
    """An unwritten tool fails inside, once its arguments have passed."""
    return episode.call(name, arguments).data["error"]["code"] == "internal_error"


def api(operation, **more):
    return {"openapi": "3.0.3", "paths": {"/orders/{id}": operation}, **more}


@pytest.mark.parametrize(
    "document",
    [
        [{"type": "function", "function": NAMED | {"parameters": ORDER}}],
        {"model": "m", "tools": [{"type": "web_search"}, NAMED | {"type": "function", "parameters": ORDER}]},
        NAMED | {"input_schema": ORDER},
        {"result": {"tools": [NAMED | {"inputSchema": {"$ref": "#/$defs/o", "$defs": {"o": ORDER}}}]}},
        api(
            {
                "parameters": [{"$ref": "#/components/parameters/a~1b"}, {"name": "Auth", "in": "header"}],
                "get": {
                    "operationId": "get-order",
                    "summary": "Open it.",
                    "parameters": [{"name": "n", "in": "query", "schema": {"type": "integer"}}],
                },
            },
            components={"parameters": {"a/b": {"name": "id", "in": "path", "schema": {"type": "string"}}}},
        ),
    ],
    ids=["chat", "responses", "anthropic", "mcp", "openapi"],
)
def test_every_format_gives_the_same_tool(cli, document):
    _, tools = tools_from(cli, document)
    number = {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None}
    parameters = ORDER | {"additionalProperties": False, "properties": {"id": {"type": "string"}, "n": number}}
    assert tools["get_order"] == NAMED | {"parameters": parameters}


def test_a_body_keeps_its_types_and_limits(cli):
    ref = {"$ref": "#/components/schemas/Line"}
    line = {"properties": {"from": {"type": "string", "pattern": r"^\d+$"}, "next": ref}, "required": ["from"]}
    body = {
        "allOf": [
            {"properties": {"lines": {"type": "array", "items": ref, "minItems": 1}}, "required": ["lines"]},
            {
                "properties": {
                    "id": {"type": "integer", "maximum": "5.0"},
                    "on": {"type": "string", "format": "date", "nullable": True},
                    "kind": {"enum": ["a", "b"], "default": "a"},
                    "code": {"type": "string", "pattern": "(?=x)"},
                    "made": {"type": "string", "readOnly": True},
                }
            },
        ]
    }
    operation = {
        "parameters": [{"name": "id", "in": "path", "schema": {"type": "string"}}],
        "requestBody": {"content": {"application/json": {"schema": body}}},
    }
    episode, _ = tools_from(cli, api({"put": operation}, components={"schemas": {"Line": line}}))
    good = {"id": "7", "lines": [{"from": "1", "next": {"from": "2"}}], "body_id": 5, "on": "2026-01-02", "kind": "b"}
    assert accepts(episode, "put_orders_id", good)
    for bad in ({"lines": []}, {"lines": [{}]}, {"lines": [{"from": "x"}]}, {"body_id": 6}, {"on": "x"}, {"made": ""}):
        assert not accepts(episode, "put_orders_id", good | bad)
    assert "@tool(writes=True)" in Path("mine/src/mine/tools.py").read_text()


def test_awkward_names_all_become_tools(cli):
    names = [
        "finish",
        "tell",
        "hand_over",
        "class",
        "list",
        "tool",
        "TOOLS",
        "a.b",
        "a-b",
        "a_b",
        "3d",
        "查询",
        'x"():',
    ]
    arguments = ["desk", "from", "from_", "str", "_id", "__debug__", "a b", "", "None", "model_config"]
    properties = {name: {"type": "object", "properties": {name: {"type": "string"}}} for name in arguments}
    episode, tools = tools_from(cli, [{"name": name, "parameters": {"properties": properties}} for name in names])
    expected = "finish_2 tell_2 hand_over_2 class_ list_2 tool_2 TOOLS_2 a_b a_b_2 a_b_3 tool_3d tool_3 x"
    assert list(tools)[: len(names)] == expected.split()
    renamed = ["desk_2", "from_", "from__2", "str", "id", "debug", "a_b", "argument", "None_", "model_config"]
    assert accepts(episode, "x", {new: {old: "v"} for new, old in zip(renamed, arguments, strict=True)})


def test_text_stays_text_and_only_our_marks_stop_the_audit(cli):
    field = {"description": AWKWARD, "enum": [AWKWARD], "default": AWKWARD}
    schema = {"properties": {"a": field, "b": {"properties": {AWKWARD: field}}}}
    policy = f"# {AWKWARD}\n" + f"{AWKWARD}\n" * 300
    files = {
        "prompt": AWKWARD,
        "tools": [{"name": "get", "description": f'{AWKWARD} "' * 9, "parameters": schema}],
        "a.md": policy,
        "a.txt": "Second.",
        "select.json": [{AWKWARD: AWKWARD, "amount": f"1 {AWKWARD}\n); DROP TABLE people; --"}],
    }
    options = ["--prompt", "prompt", "--tools", "tools", "--policy", "a.md", "a.txt", "--table", "select.json"]
    episode = started(cli, *options, **files)
    assert AWKWARD in episode.messages[0]["content"]
    tool = episode.tools[0]
    assert tool["description"] == f'{AWKWARD} "' * 9
    assert [tool["parameters"]["properties"]["a"][key] for key in ("description", "default")] == [AWKWARD] * 2
    assert accepts(episode, "get", {"a": AWKWARD, "b": {AWKWARD: AWKWARD}})
    titles = {row["title"]: row["ref"] for row in episode.call("search_documents").data["results"]}
    assert set(titles) == {AWKWARD, "a"}
    assert episode.call("read_document", {"document": titles[AWKWARD]}).data["body"] == policy
    assert AWKWARD in episode._state.world.find("select")[0].values()

    audited = cli("audit", "./mine", "--json")
    assert (audited.code, {each["kind"] for each in audited.json["findings"]}) == (1, {"unfinished"})
    for found in audited.json["findings"]:
        file = Path(found["evidence"]["file"])
        lines = file.read_text("utf-8").split("\n")
        lines[found["evidence"]["line"] - 1] = lines[found["evidence"]["line"] - 1].replace(UNFINISHED, "Done", 1)
        file.write_text("\n".join(lines), "utf-8")
    kinds = {each.kind for each in secondweek.audit("./mine", seeds=1, attacks=0).findings}
    assert "unfinished" not in kinds
    assert "unsolvable" in kinds


@pytest.mark.parametrize(
    ("option", "content", "said"),
    [
        ("--prompt", None, "cannot be read"),
        ("--prompt", " \n", "is empty"),
        ("--policy", "%PDF-1.7", "not plain text"),
        ("--tools", '[{"name": "a"},\n]', "line 2, is not valid JSON"),
        ("--tools", "[]", "holds no tools"),
        ("--tools", '[{"name": "Ann", "age": 3}]', "Entry 1 is not a tool"),
        ("--tools", '{"name": "a", "parameters": [1]}', "not a JSON Schema"),
        ("--tools", '{"name": "a", "parameters": {"properties": 3}}', "broken JSON Schema"),
        ("--tools", '{"name": "a", "parameters": {"$ref": "other.json#/a"}}', "outside the file"),
        ("--tools", '{"name": "a", "parameters": {"$ref": "#"}}', "leads to no schema"),
        ("--tools", '{"name": "a", "description": "\\ud83d"}', "half of a character"),
        ("--tools", '{"openapi": "3", "paths": {"/a": {"get": 1}}}', "does not follow its format"),
        ("--table", "a,b\n1,2,3\n", "line 2, has 3 cells"),
        ("--table", 'a,b\n1,"2\n3,4\n', "line 2, has a stray quote"),
        ("--table", "1,Ann\n2,Bob\n", "looks like data"),
        ("--table", '[{"a": 1, "a": 2}]', "twice"),
        ("--table", '{"a": [{"x": 1}], "b": [{"y": 2}]}', "one list of rows"),
    ],
)
def test_bad_input_is_explained_and_leaves_no_folder(cli, option, content, said):
    if content is not None:
        Path("given").write_text(content)
    ran = cli("new", "mine", option, "given")
    assert ran.code == 2
    assert ran.err.startswith("Error: given")
    assert said in ran.err
    assert not Path("mine").exists()
