import argparse
import multiprocessing
import tempfile
from pathlib import Path


class Retention:
    keep = 2

    def __init__(self, folder):
        self.folder = folder

    def expired(self):
        return sorted(self.folder.glob("*.bak"), reverse=True)[self.keep :]

    def apply(self):
        for path in self.expired():
            path.unlink()


def make_samples(root):
    for service in ("billing", "search"):
        folder = root / service
        folder.mkdir(parents=True, exist_ok=True)
        for day in range(1, 6):
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
                draft.write(f"{service} {day}\n")
            Path(draft.name).replace(folder / f"2024-03-0{day}.bak")
        yield folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--keep", type=int, default=3)
    Retention.keep = parser.parse_args().keep

    jobs = [multiprocessing.Process(target=Retention(f).apply) for f in make_samples(Path("backups"))]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    print("pruned", len(jobs), "services")
