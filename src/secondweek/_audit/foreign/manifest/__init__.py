"""Many targets from one file: in parallel, resumable, and ranked."""

from secondweek._audit.foreign.manifest.runner import Ranked, audit_manifest, seen_from_here

__all__ = ["Ranked", "audit_manifest", "seen_from_here"]
