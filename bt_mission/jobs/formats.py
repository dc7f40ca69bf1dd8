"""The formats of a queue's file. A new file is made in format 1, and migrated like any other."""

from __future__ import annotations

import sqlite3
from dataclasses import replace

from bt_mission.jobs.schedule import Schedule
from bt_mission.jobs.times import DAY, Moment, time_of_day

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"BTMQ", "big")

FORMAT_1 = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE jobs (
    id TEXT NOT NULL UNIQUE, mission TEXT NOT NULL, request TEXT NOT NULL, inputs TEXT NOT NULL,
    source TEXT NOT NULL, submitted REAL NOT NULL, number INTEGER PRIMARY KEY,
    reply_to TEXT NOT NULL, priority INTEGER NOT NULL, preempt INTEGER NOT NULL, at REAL,
    every REAL, runs INTEGER NOT NULL, waits INTEGER NOT NULL, state TEXT NOT NULL,
    reason TEXT NOT NULL, outputs TEXT NOT NULL, started REAL, ended REAL,
    has_journal INTEGER NOT NULL, is_open INTEGER NOT NULL, gave_way INTEGER NOT NULL,
    cancelling INTEGER NOT NULL, at_work INTEGER NOT NULL, crashes INTEGER NOT NULL,
    crashes_in_a_row INTEGER NOT NULL, last_step INTEGER NOT NULL
);
CREATE INDEX ready ON jobs (priority DESC, number) WHERE state = 'queued' AND NOT waits;
CREATE INDEX urgent ON jobs (priority DESC, number)
    WHERE state = 'queued' AND NOT waits AND preempt;
CREATE INDEX timed ON jobs (at) WHERE waits;
CREATE INDEX opened ON jobs (priority DESC, number) WHERE is_open;
CREATE INDEX unfinished ON jobs (number) WHERE ended IS NULL;
CREATE INDEX finished ON jobs (ended) WHERE ended IS NOT NULL;
CREATE INDEX prunable ON jobs (ended) WHERE has_journal AND NOT is_open;
CREATE TABLE counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO counts VALUES
    ('queued', 0), ('running', 0), ('suspended', 0),
    ('succeeded', 0), ('failed', 0), ('cancelled', 0);
CREATE TRIGGER added AFTER INSERT ON jobs BEGIN
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TRIGGER moved AFTER UPDATE OF state ON jobs BEGIN
    UPDATE counts SET count = count - 1 WHERE state = old.state;
    UPDATE counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TABLE sources (digest TEXT PRIMARY KEY, files TEXT NOT NULL);
CREATE TABLE robot (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
COMMIT;
"""

_TO_FORMAT_2 = """
ALTER TABLE jobs ADD COLUMN until REAL;
ALTER TABLE jobs ADD COLUMN schedule TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN has_ticked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN end_number INTEGER;
CREATE TEMP TABLE ends (position INTEGER PRIMARY KEY, job INTEGER UNIQUE);
INSERT INTO ends (job) SELECT number FROM jobs WHERE ended IS NOT NULL ORDER BY ended, number;
UPDATE jobs SET end_number = (SELECT position FROM ends WHERE job = number);
DROP TABLE ends;
DROP INDEX timed;
DROP INDEX unfinished;
DROP INDEX finished;
DROP INDEX prunable;
CREATE INDEX timed ON jobs (at, priority, preempt, until, reason) WHERE waits;
CREATE INDEX series ON jobs (number) WHERE waits AND every IS NOT NULL;
CREATE INDEX expiring ON jobs (until) WHERE state = 'queued' AND until IS NOT NULL;
CREATE INDEX unfinished ON jobs (number, state, mission, ended) WHERE ended IS NULL;
CREATE INDEX finished ON jobs (end_number) WHERE end_number IS NOT NULL;
CREATE INDEX by_state ON jobs (state, end_number, ended) WHERE end_number IS NOT NULL;
CREATE INDEX by_mission ON jobs (mission, state, end_number, ended) WHERE end_number IS NOT NULL;
CREATE INDEX prunable ON jobs (end_number) WHERE has_journal AND NOT is_open;
CREATE TABLE events (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, content TEXT NOT NULL);
PRAGMA user_version = 2
"""
_SERIES = """
SELECT series.number, series.submitted, series.at, series.every,
    coalesce(first.at, series.at)
FROM jobs AS series LEFT JOIN jobs AS first ON first.id = series.id || '@1'
WHERE series.waits AND series.every IS NOT NULL
"""


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a file of format 1 to format 2, inside the caller's transaction."""
    # `executescript` would commit first.
    for statement in _TO_FORMAT_2.split(";"):
        connection.execute(statement)
    for number, submitted, at, every, first in connection.execute(_SERIES).fetchall():
        # The first run still has the time of day that was asked for, if the clocks have changed.
        seconds = None if every % DAY else time_of_day(first)
        # A little after its last time, so that a run that moves by an hour is not done again.
        fell_due = at - every + min(every / 2, 2 * 3600)
        schedule = Schedule(submitted, submitted, Moment("date", at), None, every, seconds)
        update = "UPDATE jobs SET schedule = ? WHERE number = ?"
        connection.execute(update, (replace(schedule, fell_due=fell_due).to_json(), number))
