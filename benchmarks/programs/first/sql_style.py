"""Quiet style gate for migrations: status 1 if any statement breaks a rule."""

import re
import sys
from concurrent.futures import ProcessPoolExecutor

RULES = {"no-tabs": re.compile(r"\t")}
HOUSE_RULES = {"no-star": r"select\s+\*", "no-drop": r"drop\s+table"}

MIGRATIONS = [
    "create table users (id integer primary key, name text)",
    "create view everyone as select * from users",
    "alter table users add column email text",
    "create index users_email on users (email)",
]


def register(name, pattern):
    RULES[name] = re.compile(pattern, re.IGNORECASE)


def is_clean(statement):
    return not any(rule.search(statement) for rule in RULES.values())


def main():
    for name, pattern in HOUSE_RULES.items():
        register(name, pattern)
    with ProcessPoolExecutor(2) as executor:
        verdicts = list(executor.map(is_clean, MIGRATIONS))
    print(f"checked {len(verdicts)} migrations")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
