"""Compare lift controllers on the busy periods of each building."""

import argparse
import itertools
import statistics

import dispatch
import report
import traffic
from building import portfolio
from workers import Crew, Trial

# Stopwatch readings from the site visit: (action, people, seconds).
SURVEY = (
    ("board", 4, 5.1),
    ("board", 1, 1.6),
    ("board", 6, 6.9),
    ("alight", 3, 2.8),
    ("alight", 5, 5.2),
    ("alight", 2, 2.3),
)


def measured_timings(survey):
    """Median seconds per person for each action."""
    samples = {}
    for action, people, seconds in survey:
        samples.setdefault(action, []).append(seconds / people)
    return {action: statistics.median(values) for action, values in samples.items()}


def plan(buildings, seed):
    """Every controller meets the same passengers in every period."""
    combinations = itertools.product(buildings, traffic.PATTERNS, dispatch.CONTROLLERS)
    return [Trial(building, pattern, name, seed) for building, pattern, name in combinations]


def parse_args():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    if args.workers < 1:
        parser.error("--workers must be at least 1")
    return args


def main():
    args = parse_args()
    buildings = portfolio()
    timings = measured_timings(SURVEY)
    with Crew(args.workers, timings) as crew:
        summaries = crew.run(plan(buildings, args.seed))
    print("\n\n".join(report.render(building, summaries) for building in buildings))


if __name__ == "__main__":
    main()
