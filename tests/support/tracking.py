"""Runs `passgym track` in the current directory."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from helpers import run

STORE = "passgym-track.db"


def track(*arguments, status=0, **options):
    result = run("passgym", "track", *arguments, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def track_json(command, *arguments, status=0):
    return json.loads(track(command, "--json", *arguments, status=status).stdout)


def record(label, source, *arguments, name="code.c", status=0):
    Path(name).write_text(source)
    return track("record", name, "--label", label, *arguments, status=status)


def query(sql, *values, store=STORE):
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


def stored(*key):
    """The rows of the store, by the values of these columns."""
    rows = query("SELECT * FROM records")
    return {row[key[0]] if len(key) == 1 else tuple(row[k] for k in key): row for row in rows}
