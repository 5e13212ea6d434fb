import json
import random
from multiprocessing import Pool
from pathlib import Path

RUNS = Path("runs")
RUNS.mkdir(exist_ok=True)


def doubles(throws):
    return sum(random.randint(1, 6) == random.randint(1, 6) for _ in range(throws))


def next_folder():
    folder = RUNS / f"exp{len(list(RUNS.glob('exp*'))) + 1}"
    folder.mkdir()
    return folder


if __name__ == "__main__":
    folder = next_folder()
    with Pool(2) as pool:
        counts = pool.map(doubles, [30] * 4)
    (folder / "counts.json").write_text(json.dumps(counts))
    with (RUNS / "history.txt").open("a+") as history:
        history.write(f"{folder.name} {sum(counts)}\n")
        history.seek(0)
        earlier = len(history.readlines()) - 1
    print(f"{folder.name}: {sum(counts)} doubles in 120 throws ({earlier} earlier experiments)")
