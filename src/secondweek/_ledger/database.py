"""Reaching a ledger's database, by a path or a URL, and bringing its tables up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from secondweek._errors import SecondweekError
from secondweek._extras import need
from secondweek._ledger.schema import VERSIONS

_SECONDS_TO_CONNECT, _SECONDS_FOR_A_LOCK = "10", 60
_MIGRATION_LOCK = 0x5EC0_4D


class Unreachable(SecondweekError):
    """There is no ledger there, or its database did not answer."""


class Database:
    """`place` is where it is, without any password."""

    def __init__(self, where: str, *, create: bool = False) -> None:
        self.is_sqlite = "://" not in where or where.startswith("sqlite:")
        self._secrets: list[str] = []
        self.engine = self._sqlite(where, create) if self.is_sqlite else self._postgresql(where)
        try:
            self._bring_up_to_date(create)
        except BaseException:
            self.engine.dispose()
            raise

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            for secret in self._secrets:
                cause = cause.replace(secret, "***")
            of_file = "Check the path and the disk. If the file is damaged, restore a backup."
            mend = of_file if self.is_sqlite else "Check the server, the URL and PGPASSWORD."
            raise Unreachable(f"The ledger at {self.place} cannot be reached: {cause}. {mend}") from None

    def _sqlite(self, where: str, create: bool) -> sa.Engine:
        path = Path(where.removeprefix("sqlite:///")).expanduser().absolute()
        self.place = str(path)
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.is_file():
            raise Unreachable(self._none_there())
        address = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"
        connect = partial(sqlite3.connect, address, uri=True, timeout=_SECONDS_FOR_A_LOCK, check_same_thread=False)
        return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool)

    def _postgresql(self, where: str) -> sa.Engine:
        try:
            url = sa.make_url(where)
        except (ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgresql", "postgres") or "@" in (url.host or ""):
            raise SecondweekError(
                "The ledger is a path, or a URL such as postgresql://USER@HOST/DATABASE. Put a password in PGPASSWORD."
            )
        need("gate", "psycopg")
        hidden = [name for name in url.query if "password" in name]
        self._secrets = [str(each) for each in (url.password, *(url.query[name] for name in hidden)) if each]
        plain = url.difference_update_query(hidden)
        self.place = str(sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database, plain.query))
        url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": _SECONDS_TO_CONNECT, **url.query})
        return sa.create_engine(url, pool_pre_ping=True)

    def _bring_up_to_date(self, create: bool) -> None:
        with self.transaction() as connection:
            is_made = sa.inspect(connection).has_table("gate_version")
            version = connection.scalar(sa.text("SELECT version_num FROM gate_version")) if is_made else None
        if version is None and not create:
            raise Unreachable(self._none_there())
        if version is not None and version not in VERSIONS:
            raise SecondweekError(
                f"The ledger at {self.place} is in version {version}, and this secondweek reads up to {VERSIONS[-1]}. "
                "Upgrade it."
            )
        if version != VERSIONS[-1]:
            self.migrate()

    def migrate(self) -> None:
        """All or nothing, and one process at a time."""
        from alembic import command
        from alembic.config import Config

        with self.transaction() as connection:
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock)
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
            command.upgrade(config, "head")

    def _none_there(self) -> str:
        return (
            f"There is no ledger at {self.place}. Start one with `secondweek gate init --key FILE`, "
            "or name yours with --ledger or SECONDWEEK_LEDGER."
        )
