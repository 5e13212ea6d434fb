"""Draw the reproducible holdout sample for a study, away from the main process."""

import argparse
import json
import multiprocessing
import random

rng = random.Random()
PATIENTS = range(1, 61)


def draw(path, size):
    with open(path, "w") as out:
        json.dump({"holdout": sorted(rng.sample(PATIENTS, size))}, out)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2024)
    parser.add_argument("--size", type=int, default=6)
    args = parser.parse_args()
    rng.seed(args.seed)
    job = multiprocessing.Process(target=draw, args=("split.json", args.size))
    job.start()
    job.join()
    print(f"held out {args.size} of {len(PATIENTS)} with seed {args.seed}")


if __name__ == "__main__":
    main()
