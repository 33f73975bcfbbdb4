"""A signed, hash-chained, append-only store of entries, content and lineage. It knows none of the gate's rules."""
