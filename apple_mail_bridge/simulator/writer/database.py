"""Small helpers for writing SQLite rows."""

import sqlite3
from contextlib import closing
from pathlib import Path


def create(path: Path, schema: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(connect(str(path))) as db:
        db.executescript(Path(__file__).with_name(schema).read_text(encoding="utf-8"))


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30)
    db.execute("PRAGMA synchronous = OFF")
    return db


def insert(db: sqlite3.Connection, table: str, /, **row: object) -> int:
    statement = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    return db.execute(statement, tuple(row.values())).lastrowid or 0


def intern(db: sqlite3.Connection, table: str, /, **row: object) -> int:
    """The rowid of the row with these values, which is added if there is none."""
    condition = " AND ".join(f"{column} = ?" for column in row)
    found = db.execute(f"SELECT ROWID FROM {table} WHERE {condition}", tuple(row.values()))
    return next((int(rowid) for (rowid,) in found.fetchall()), 0) or insert(db, table, **row)
