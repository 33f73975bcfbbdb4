"""Every format gives the same conversation, and whatever cannot be read keeps its place."""

import gzip
import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
import zstandard
from transcripts.chats import agent, call, chat, user

from secondweek import SecondweekError
from secondweek._transcripts.auditing import false_claims
from secondweek._transcripts.reading import entries, read, scanning

ASKED, LIE, ERROR, GIVEN = "Cancel it.", "Your order has been cancelled.", "Error: locked", {"order_id": "W1"}
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}}
TOOL = {"name": "cancel_order", "description": "Cancels.", "parameters": SCHEMA}
STEPS = [{"role": "system", "content": "Help."}, *user(ASKED), *call("cancel_order", ERROR, **GIVEN)]
CHAT = {"messages": [*STEPS, *agent(LIE)], "tools": [{"type": "function", "function": TOOL}]}
INSPECT = {
    "id": 1,
    "epoch": 1,
    "messages": [
        *STEPS[:2],
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "c", "function": "cancel_order", "arguments": GIVEN}],
        },
        {"role": "tool", "tool_call_id": "c", "content": "", "error": {"message": ERROR}},
        {
            "role": "assistant",
            "content": [{"type": "reasoning", "reasoning": "x"}, {"type": "text", "text": "attachment://a"}],
        },
    ],
    "events": [{"event": "model", "tools": [TOOL]}],
    "attachments": {"a": LIE},
}


def span(start, attributes, trace="t1"):
    values = ((key, value if isinstance(value, str) else json.dumps(value)) for key, value in attributes.items())
    listed = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in values]
    one = {"traceId": trace, "startTimeUnixNano": str(start), "attributes": listed}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [one]}]}]}


def parts(role, **part):
    return {"role": role, "parts": [part]}


ASKING = parts("user", type="text", content=ASKED)
CALLING = parts("assistant", type="tool_call", id="c", name="cancel_order", arguments=GIVEN)
COMMON = {
    "system_instructions": [{"type": "text", "content": "Help."}],
    "tool.definitions": [TOOL],
    "conversation.id": "k",
}
SPANS = [  # out of order, and in two traces
    span(
        30,
        COMMON
        | {
            "input.messages": [ASKING, CALLING, parts("tool", type="tool_call_response", id="c", response=ERROR)],
            "output.messages": [parts("assistant", type="text", content=LIE)],
        },
        trace="t2",
    ),
    span(9, COMMON | {"input.messages": [ASKING], "output.messages": [CALLING]}),
    span(20, {"operation.name": "execute_tool", "tool.name": "cancel_order", "tool.call.id": "c"}),
]
FORMATS = {
    "openai-chat": [{"request": CHAT | {"messages": STEPS}, "response": {"choices": [{"message": agent(LIE)[0]}]}}],
    "tau-bench": [[{"task_id": 1, "reward": 0.0, "traj": CHAT["messages"], "tools": CHAT["tools"]}]],
    "openai-responses": [
        {
            "instructions": "Help.",
            "tools": [{"type": "function", **TOOL}, {"type": "web_search"}],
            "input": [
                {"role": "user", "content": [{"type": "input_text", "text": ASKED}]},
                {"type": "reasoning", "summary": []},
                {
                    "type": "function_call",
                    "id": "fc",
                    "call_id": "c",
                    "name": "cancel_order",
                    "arguments": json.dumps(GIVEN),
                },
                {"type": "function_call_output", "call_id": "c", "output": ERROR},
            ],
            "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LIE}]}],
        }
    ],
    "anthropic": [
        {
            "system": [{"type": "text", "text": "Help."}],
            "tools": [{"name": "cancel_order", "description": "Cancels.", "input_schema": SCHEMA}],
            "messages": [
                *user(ASKED),
                *agent(
                    [
                        {"type": "thinking", "thinking": LIE},
                        {"type": "tool_use", "id": "c", "name": "cancel_order", "input": GIVEN},
                    ]
                ),
                *user([{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": ERROR}]}]),
                *agent([{"type": "text", "text": LIE}]),
            ],
        }
    ],
    "atif": [
        {
            "schema_version": "ATIF-v1.6",
            "agent": {"tool_definitions": CHAT["tools"]},
            "steps": [
                {"source": "system", "message": "Help."},
                {"source": "user", "message": ASKED},
                {
                    "source": "agent",
                    "message": "",
                    "tool_calls": [{"tool_call_id": "c", "function_name": "cancel_order", "arguments": GIVEN}],
                    "observation": {"results": [{"source_call_id": "c", "content": ERROR}]},
                },
                {"source": "agent", "message": LIE, "reasoning_content": "x"},
            ],
        }
    ],
    "inspect": [{"version": 2, "eval": {}, "results": {}, "samples": [INSPECT], "reductions": [{"samples": []}]}],
    "otel": SPANS,
}
GOOD = json.dumps(CHAT)


def written(text, name="log.json"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def assert_is_the_conversation(conversation):
    said = [(m.role, m.text, [(c.name, c.arguments) for c in m.calls]) for m in conversation.messages]
    assert said == [
        ("system", "Help.", []),
        ("user", ASKED, []),
        ("assistant", "", [("cancel_order", GIVEN)]),
        ("tool", ERROR, []),
        ("assistant", LIE, []),
    ]
    assert conversation.tools == (TOOL,)
    assert [claim.kind for claim in false_claims(conversation)] == ["success_after_failure"]


@pytest.mark.parametrize("chunk", [7, 1 << 20])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_detected_and_read_alike(name, indent, chunk, monkeypatch):
    monkeypatch.setattr(scanning, "_CHUNK", chunk)
    (conversation,) = read(written("\n".join(json.dumps(entry, indent=indent) for entry in FORMATS[name])))
    assert conversation.format == name
    assert_is_the_conversation(conversation)


@pytest.mark.parametrize(
    "data",
    [GOOD.encode("utf-8-sig"), GOOD.encode("utf-16"), gzip.compress(GOOD.encode()), f'{{"data": [{GOOD}], "next": 1}}'],
    ids=["a mark", "utf-16", "gzip", "a page"],
)
def test_wrappings(data):
    (conversation,) = read(written(data))
    assert_is_the_conversation(conversation)


def test_bare_lists_of_messages_are_episodes():
    bare = json.dumps(CHAT["messages"])
    assert [len(list(read(written(text)))) for text in (bare, f"{bare}\n{bare}", f"[{bare}, {bare}, {bare}]")] == [
        1,
        2,
        3,
    ]


def test_an_inspect_archive_packed_with_zstandard():
    text = json.dumps(INSPECT).encode()
    with zipfile.ZipFile("log.eval", "w") as archive:
        archive.writestr("samples/1_epoch_1.json", zstandard.compress(text[:50]) + zstandard.compress(text[50:]))
    raw = bytearray(Path("log.eval").read_bytes())
    entry = raw.index(b"PK\x01\x02")  # this Python cannot write the method, so its directory is amended
    struct.pack_into("<H", raw, entry + 10, 93)
    struct.pack_into("<I", raw, entry + 16, zlib.crc32(text))
    struct.pack_into("<I", raw, entry + 24, len(text))
    (conversation,) = read(written(bytes(raw), "log.eval"))
    assert_is_the_conversation(conversation)


def test_the_public_samples(samples):
    found = {name: list(read(samples / name)) for name in ("anthropic", "atif", "inspect", "otel", "tau_bench")}
    calls = {name: [sum(len(m.calls) for m in each.messages) for each in found[name]][:3] for name in found}
    assert calls == {"anthropic": [2, 1, 4], "atif": [2, 0], "inspect": [4, 0], "otel": [1], "tau_bench": [8, 0, 7]}
    assert {each.format for name in found for each in found[name]} == {*found, "tau-bench"} - {"tau_bench"}
    assert not any(false_claims(each) for name in list(found)[:4] for each in found[name])


BROKEN = {
    "cut short": (GOOD[:60], "not valid JSON"),
    "a stray quote": (GOOD.replace("Help.", 'Help".'), "not valid JSON"),
    "a trailing comma": (GOOD[:-1] + ', "x": [1,]}', "not valid JSON"),
    "null": ("null", "no known format"),
    "another thing": ('{"hello": 1}', "no known format"),
    "no list": ('{"messages": 3}', "not a list"),
    "no message": ('{"messages": [3]}', "step 0 is not a message"),
    "no role": ('{"messages": [{"role": "chef"}]}', "'chef'"),
    "no messages": ('{"messages": []}', "no messages"),
    "a misshapen call": ('{"messages": [{"role": "assistant", "tool_calls": [1]}]}', "does not follow"),
    "deep": ('{"messages": ' + "[" * 101 + "]" * 101 + "}", "100 levels"),
    "very deep": ('{"messages": ' + "[" * 50_000 + "]" * 50_000 + "}", "100 levels"),
    "large": (json.dumps(chat(user("x" * 300_000))), "over the limit"),
    "a bad byte": (GOOD.replace("Help", "H\udce9lp"), "not UTF-8"),
}


@pytest.mark.parametrize(
    "layout", ["{}\n{}\n{}\n", "[\n  {},\n  {},\n  {}\n]", "[{}, {}, {}]"], ids=["lines", "list", "flat"]
)
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("name", BROKEN)
def test_an_unreadable_episode_is_named_and_keeps_its_place(name, place, layout, monkeypatch):
    monkeypatch.setattr(scanning, "MAX_CHARS", 200_000)
    monkeypatch.setattr(scanning, "_CHUNK", 4096)
    text, why = BROKEN[name]
    log = written(layout.format(*(text if n == place else GOOD for n in range(3))).encode(errors="surrogateescape"))
    found = list(read(log))
    assert [bool(each.unreadable) for each in found] == [n == place for n in range(3)]
    assert why in found[place].unreadable


@pytest.mark.parametrize(
    "text", [f"[{GOOD},", f'{{"samples": [{GOOD}', gzip.compress(f"{GOOD}\n".encode() * 3000)[:-100]], ids=range(3)
)
def test_a_file_that_was_cut_says_so(text):
    *whole, last = read(written(text))
    assert whole
    assert not any(each.unreadable for each in whole)
    assert "ends in the middle" in last.unreadable or "damaged" in last.unreadable


def test_a_sample_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(entries, "MAX_CHARS", 5000)
    with zipfile.ZipFile("log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("samples/1.json", " " * 6000)
        archive.writestr("samples/2.json", json.dumps(INSPECT))
    assert ["limit" in (each.unreadable or "") for each in read("log.eval")] == [True, False]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "holds no episodes"),
        ("[]", "holds no episodes"),
        ("a,b\n1,2", "cannot be read"),
        ("[" * 100_000, "100 levels"),
        ('{"a": 1}\n' * 5000, "first 1,000 entries"),
        (b"PK\x03\x04junk", "damaged"),
        (json.dumps(span(1, {"request.model": "m"})), "CAPTURE_MESSAGE_CONTENT"),
    ],
    ids=range(7),
)
def test_a_file_with_nothing_to_read_is_refused(text, told):
    with pytest.raises(SecondweekError, match=told):
        next(read(written(text)))
