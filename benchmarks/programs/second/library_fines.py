import os
import random
import sqlite3
from concurrent.futures import ProcessPoolExecutor

db = None
options = {"daily_fine": 0}
audit_picker = random.Random()


def attach(path, chosen):
    global db
    db = sqlite3.connect(path)
    options.update(chosen)


def fine(member):
    (days,) = db.execute("select sum(days) from overdue where member = ?", (member,)).fetchone()
    audit_picker.seed(member)
    return member, f"{days * options['daily_fine']}{os.environ['FINE_UNIT']}", audit_picker.random() < 0.5


if __name__ == "__main__":
    os.environ["FINE_UNIT"] = "p"
    options["daily_fine"] = 15
    db = sqlite3.connect("loans.db")
    db.executescript("drop table if exists overdue; create table overdue (member, days)")
    db.executemany("insert into overdue values (?, ?)", [("ines", 3), ("omar", 10), ("ines", 1), ("wei", 2)])
    db.commit()
    members = [name for (name,) in db.execute("select distinct member from overdue order by 1")]
    db.close()
    with ProcessPoolExecutor(2, initializer=attach, initargs=("loans.db", options)) as executor:
        for member, owed, audited in executor.map(fine, members):
            print(member, owed, "(audit)" if audited else "")
