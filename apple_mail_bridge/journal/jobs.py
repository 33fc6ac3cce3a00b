"""The journal of actions, which all servers share. It holds ids, never content."""

import fcntl
import hashlib
import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from apple_mail_bridge.core.errors import MailError
from apple_mail_bridge.core.model import Reply
from apple_mail_bridge.core.settings import Settings
from apple_mail_bridge.journal.plans import Plan, Quota

FORMAT = 1
TOKEN_SECONDS = 300
KEPT_DAYS = 90
_HOUR = 3600
_SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
  token TEXT PRIMARY KEY, kind TEXT NOT NULL, groups TEXT NOT NULL, accounts TEXT NOT NULL,
  created REAL NOT NULL, state TEXT NOT NULL, record TEXT NOT NULL, content_digest TEXT NOT NULL,
  result TEXT, undone_by TEXT);
CREATE TABLE IF NOT EXISTS usage (quota TEXT NOT NULL, time REAL NOT NULL, amount INTEGER NOT NULL);
"""
_COLUMNS = "token, kind, groups, accounts, created, state, result, undone_by"

State = Literal["prepared", "confirmed", "started", "finished"]


@dataclass
class Job:
    journal: "Journal"
    token: str
    plan: Plan
    created: float
    state: State
    result: Reply | None = None
    undone_by: str | None = None

    @property
    def has_lapsed(self) -> bool:
        age = time.time() - self.created
        return self.state in ("prepared", "confirmed") and not -60 < age <= TOKEN_SECONDS

    def save(self) -> None:
        """On disk before this returns."""
        self.journal.update(self)


class Journal:
    def __init__(self, settings: Settings) -> None:
        self._waiting = settings.support_folder / "waiting"
        settings.support_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._waiting.mkdir(mode=0o700, exist_ok=True)
        path = journal_path(settings)
        if not path.exists():
            path.touch(0o600)
        self._db = sqlite3.connect(path, timeout=10, isolation_level=None)
        try:
            self._set_up()
        except BaseException:
            self.close()
            raise

    def _set_up(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise MailError("unavailable", "The journal is from a later release: upgrade this one.")
        self._db.execute("PRAGMA fullfsync = ON")
        if version == 0:
            self._db.executescript(f"{_SCHEMA} PRAGMA user_version = {FORMAT};")
        for path in self._waiting.iterdir():
            if _age(path) > (TOKEN_SECONDS + 60 if path.suffix == ".json" else _HOUR):
                path.unlink(missing_ok=True)

    def close(self) -> None:
        self._db.close()

    def add(self, plan: Plan) -> Job:
        job = Job(self, f"t{os.urandom(8).hex()}", plan, time.time(), "prepared")
        content = json.dumps([plan.content, plan.question, plan.quota]).encode()
        self._content_path(job).touch(0o600)
        self._content_path(job).write_bytes(content)
        lists = map(json.dumps, (plan.groups, plan.accounts))
        with self._transaction():
            self._db.execute(
                "INSERT INTO jobs VALUES (?, ?, ?, ?, ?, 'prepared', ?, ?, NULL, NULL)",
                (
                    job.token,
                    plan.kind,
                    *lists,
                    job.created,
                    json.dumps(plan.record),
                    _digest(content),
                ),
            )
            self._db.execute(
                "DELETE FROM jobs WHERE created < ? OR (state = 'prepared' AND created < ?)",
                (job.created - KEPT_DAYS * 86_400, job.created - 86_400),
            )
            self._db.execute("DELETE FROM usage WHERE time < ?", (job.created - _HOUR,))
        return job

    def get(self, token: str) -> Job | None:
        select = f"SELECT {_COLUMNS}, record, content_digest FROM jobs WHERE token = ?"
        if (row := self._db.execute(select, (token,)).fetchone()) is None:
            return None
        job = self._job(row[:-2])
        job.plan.record = json.loads(row[-2])
        if job.state in ("prepared", "confirmed") and not job.has_lapsed:
            path = self._content_path(job)
            if not path.exists() or _digest(content := path.read_bytes()) != row[-1]:
                raise MailError(
                    "invalid_token", "What this token stood for has changed: start anew."
                )
            job.plan.content, job.plan.question, quota = json.loads(content)
            job.plan.quota = quota and Quota(*quota)
        return job

    def recent(self) -> list[Job]:
        """Newest first, without their records."""
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM jobs ORDER BY ROWID DESC LIMIT 500")
        return [self._job(row) for row in rows.fetchall()]

    def update(self, job: Job) -> None:
        self._db.execute(
            "UPDATE jobs SET state = ?, record = ?, result = ?, undone_by = ? WHERE token = ?",
            (
                job.state,
                json.dumps(job.plan.record),
                json.dumps(job.result),
                job.undone_by,
                job.token,
            ),
        )
        if job.state in ("started", "finished"):
            self._content_path(job).unlink(missing_ok=True)

    def exceeds(self, quota: Quota | None) -> bool:
        if quota is None or not quota.amount:
            return False
        select = "SELECT total(amount) FROM usage WHERE quota = ? AND time > ?"
        (used,) = self._db.execute(select, (quota.name, time.time() - _HOUR)).fetchone()
        return bool(used + quota.amount > quota.most)

    def start(self, job: Job) -> bool:
        """Takes from the quota in the same step. False if too little is left of it."""
        quota = job.plan.quota
        with self._transaction():
            is_waived = quota and quota.question and job.state == "confirmed"
            if self.exceeds(quota) and not is_waived:
                return False
            if quota:
                insert = "INSERT INTO usage VALUES (?, ?, ?)"
                self._db.execute(insert, (quota.name, time.time(), quota.amount))
            job.state = "started"
            self.update(job)
        return True

    @contextmanager
    def holding(self, token: str) -> Iterator[bool]:
        """Whether this call alone may work on the job. A holder that dies lets go."""
        if not re.fullmatch(r"t[0-9a-f]{16}", token):
            raise unknown_token()
        with open(self._waiting / f"{token}.lock", "wb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_ours = True
            except BlockingIOError:
                is_ours = False
            yield is_ours

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _job(self, row: tuple[Any, ...]) -> Job:
        token, kind, groups, accounts, created, state, result, undone_by = row
        plan = Plan(kind, json.loads(groups), json.loads(accounts))
        return Job(self, token, plan, created, state, json.loads(result or "null"), undone_by)

    def _content_path(self, job: Job) -> Path:
        return self._waiting / f"{job.token}.json"


def journal_path(settings: Settings) -> Path:
    return settings.support_folder / "journal.sqlite"


def unknown_token(*, blocked: bool = False) -> MailError:
    return MailError(
        "invalid_token", "No action has this token: pass it unchanged.", blocked=blocked
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:
        return 0
