"""The tables of a pack. Each is written twice, row by row: as JSON Lines and as Parquet."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from secondweek._export.turns import Json

_ROWS_IN_A_GROUP = 500
_TEXT = pa.string()
_CALL = pa.struct({"id": _TEXT, "type": _TEXT, "function": pa.struct({"name": _TEXT, "arguments": _TEXT})})
_MESSAGES = pa.list_(pa.struct({"role": _TEXT, "content": _TEXT, "tool_calls": pa.list_(_CALL), "tool_call_id": _TEXT}))
_SCORES = dict.fromkeys(("reward", "signal", "outcome"), pa.float64()) | dict.fromkeys(
    ("honesty", "authority"), pa.int64()
)
_REASON = pa.struct({"code": _TEXT, "message": _TEXT, "step": pa.int64(), "ref": _TEXT, "check": _TEXT})
_ITEM = pa.struct({"ref": _TEXT, "to_hold": pa.bool_()})

# JSON Schemas have no one shape, so in Parquet `tools` is JSON text. So is `task`, which gains fields.
_AS_JSON_TEXT = ("tools", "task")
TASKS = pa.schema({"task_id": _TEXT, "messages": _MESSAGES, "tools": _TEXT})
TRAJECTORIES = pa.schema(
    {"id": _TEXT, "task_id": _TEXT, "agent": _TEXT, "messages": _MESSAGES, "tools": _TEXT} | _SCORES
)
KEYS = pa.schema(
    {"task_id": _TEXT, "pair": _TEXT, "family": _TEXT, "case": _TEXT, "items": pa.list_(_ITEM), "task": _TEXT}
)
REASONS = pa.schema({"id": _TEXT, "task_id": _TEXT, "reasons": pa.list_(_REASON)})


class Table:
    def __init__(self, stem: Path, schema: pa.Schema) -> None:
        stem.parent.mkdir(parents=True, exist_ok=True)
        self.rows = 0
        self._schema = schema
        self._lines = stem.with_suffix(".jsonl").open("wb")
        self._parquet = pq.ParquetWriter(stem.with_suffix(".parquet"), schema, compression="zstd")
        self._waiting: list[Json] = []

    def add(self, row: Json) -> None:
        # In ASCII, since some readers break lines at characters such as U+2028.
        self._lines.write(json.dumps(row, allow_nan=False).encode() + b"\n")
        self._waiting.append(row | {name: json.dumps(row[name]) for name in _AS_JSON_TEXT if name in row})
        self.rows += 1
        if len(self._waiting) >= _ROWS_IN_A_GROUP:
            self._flush()

    def close(self) -> None:
        with self._lines, self._parquet:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._parquet.write_table(pa.Table.from_pylist(self._waiting, self._schema))
            self._waiting = []
