"""Looks into an archive, and ages its runs, behind the program's back."""
import contextlib
import datetime
import sqlite3


def rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def age(path, number, days):
    then = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(days=days)
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE runs SET listing = json_set(listing, '$.started_at', ?) WHERE id = ?",
                   (then.strftime("%Y-%m-%dT%H:%M:%S.000Z"), number))
