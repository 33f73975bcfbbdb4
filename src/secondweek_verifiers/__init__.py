"""verifiers finds a taskset only as a top-level module. The code is in `secondweek.interop.verifiers`."""

from secondweek.interop.verifiers import WorkplaceEnv, WorkplaceHarness, WorkplaceTaskset

__all__ = ["WorkplaceEnv", "WorkplaceHarness", "WorkplaceTaskset"]
