import json
import multiprocessing
import tempfile
from pathlib import Path

JOBS = ["brochure", "invoices", "posters", "tickets"]


def read_priorities(path):
    path = Path(path)
    return json.loads(path.read_text()) if path.is_file() else {}


def spool(jobs, priorities_path):
    priorities = read_priorities(priorities_path)
    for job in sorted(jobs, key=lambda name: priorities.get(name, 5)):
        print("printing", job)


def main():
    with tempfile.TemporaryFile("w+") as overrides:
        json.dump({"tickets": 1, "invoices": 2}, overrides)
        overrides.flush()
        spooler = multiprocessing.Process(target=spool, args=(JOBS, f"/dev/fd/{overrides.fileno()}"))
        spooler.start()
        spooler.join()


if __name__ == "__main__":
    main()
