"""Gathers OpenTelemetry spans (OTLP JSON, Jaeger's export or the console exporter's) into conversations.

A conversation's spans may lie anywhere in a file, so they wait in a temporary database.
"""

import json
from collections.abc import Iterator
from typing import Any

import apsw

from secondweek._transcripts.reading.conversation import MAX_CHARS, TOO_LARGE, Json, Unreadable

_SPAN_KEYS = frozenset(["resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "spans"])
_TRACE_KEYS = ("traceId", "traceID", "trace_id")
_KEPT = ("gen_ai.", "llm.request.functions.", "gcp.vertex.agent.", "error")
_SCHEMA = """
CREATE TABLE spans (trace TEXT, start, place TEXT, span TEXT);
CREATE INDEX spans_trace ON spans (trace);
CREATE TABLE traces (trace TEXT PRIMARY KEY, conversation TEXT);
CREATE INDEX traces_conversation ON traces (conversation);
BEGIN;
"""


def holds_spans(value: Any) -> bool:
    if not isinstance(value, dict) or "messages" in value:
        return False
    return not _SPAN_KEYS.isdisjoint(value) or (bool(_trace_of(value)) and ("attributes" in value or "tags" in value))


class Gathering:
    def __init__(self) -> None:
        self._db = apsw.Connection("")
        self._db.execute(_SCHEMA)

    def add(self, entry: Json, place: str) -> None:
        for span in _spans_in(entry):
            attributes = _attributes(span.get("attributes") or span.get("tags"))
            events = [
                (event.get("name") or fields.get("event"), fields)
                for event in span.get("events") or span.get("logs") or ()
                for fields in [_attributes(event.get("attributes") or event.get("fields"))]
            ]
            if not any(key.startswith("gen_ai.") for key in attributes):
                continue
            status = span.get("status") or {}
            code = status.get("code") or status.get("status_code") or attributes.get("otel.status_code")
            kept = {
                "attributes": {key: value for key, value in attributes.items() if key.startswith(_KEPT)},
                "events": events,
                "failed": code in (2, "ERROR", "STATUS_CODE_ERROR"),
            }
            start = str(span.get("startTimeUnixNano") or span.get("startTime") or span.get("start_time") or 0)
            trace, conversation = ascii(_trace_of(span))[1:-1], attributes.get("gen_ai.conversation.id")
            self._db.execute(
                "INSERT INTO spans VALUES (?, ?, ?, ?)", (trace, start.zfill(40), json.dumps(place), json.dumps(kept))
            )
            self._db.execute("INSERT OR IGNORE INTO traces VALUES (?, ?)", (trace, trace))
            if conversation:
                named = ascii(str(conversation))[1:-1]
                self._db.execute("UPDATE traces SET conversation = ? WHERE trace = ?", (named, trace))

    def add_unreadable(self, why: Unreadable, place: str) -> None:
        """It waits with the spans, to keep its place among them."""
        name = f"\n{self._db.total_changes()}"  # no trace's name has a line break
        self._db.execute("INSERT INTO spans VALUES (?, '', ?, ?)", (name, json.dumps(place), json.dumps(str(why))))
        self._db.execute("INSERT INTO traces VALUES (?, ?)", (name, name))

    def conversations(self) -> Iterator[tuple[str, str, list[Json] | Unreadable]]:
        """Each one's place, name and spans by time, in the order in which they first appear."""
        of_one = "FROM traces JOIN spans USING (trace) WHERE conversation = ?"
        for (name,) in self._db.execute("SELECT conversation FROM traces GROUP BY 1 ORDER BY min(rowid)"):
            summary = f"SELECT place, min(spans.rowid), sum(length(span)) {of_one}"
            place, _, size = next(self._db.execute(summary, (name,)))
            if size > MAX_CHARS:
                yield json.loads(place), name, Unreadable(TOO_LARGE)
            else:
                rows = self._db.execute(f"SELECT span {of_one} ORDER BY start, spans.rowid", (name,))
                found = [json.loads(span) for (span,) in rows]
                is_unreadable = name.startswith("\n")
                yield json.loads(place), "" if is_unreadable else name, Unreadable(found[0]) if is_unreadable else found

    def close(self) -> None:
        self._db.close()


def _spans_in(entry: Json) -> Iterator[Json]:
    if lists := [entry[key] for key in sorted(_SPAN_KEYS) if key in entry]:
        yield from (span for listed in lists for part in listed or () for span in _spans_in(part))
    else:
        yield entry


def _trace_of(span: Json) -> str:
    context = span.get("context")
    holder = context if isinstance(context, dict) and "trace_id" in context else span
    return str(next((holder[key] for key in _TRACE_KEYS if key in holder), ""))


def _attributes(given: Any) -> Json:
    if isinstance(given, dict):
        return given
    return {pair["key"]: _plain(pair.get("value")) for pair in given or ()}


def _plain(value: Any) -> Any:
    """OTLP wraps each value in its type."""
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_plain(part) for part in value["arrayValue"].get("values", ())]
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"].get("values"))
    return next(iter(value.values()), None)
