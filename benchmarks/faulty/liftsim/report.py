"""Turns simulation logs into figures, and figures into text."""

import math
from collections import defaultdict
from dataclasses import dataclass

GRADES = ((25, "excellent"), (40, "good"), (60, "fair"))
HEADER = f"{'period':<9}{'controller':<11}{'people':>7}{'wait':>8}{'p90':>8}{'ride':>8}{'km':>7}  grade"


@dataclass(frozen=True)
class Summary:
    building: str
    period: str
    controller: str
    people: int
    mean_wait: float
    long_wait: float
    mean_ride: float
    kilometres: float


def mean(values):
    return sum(values) / len(values) if values else 0.0


def percentile(values, share):
    """Nearest-rank percentile."""
    if not values:
        return 0.0
    return sorted(values)[math.ceil(share * len(values)) - 1]


def summarise(trial, log):
    return Summary(
        building=trial.building.name,
        period=trial.pattern.name,
        controller=trial.controller,
        people=len(log.waits),
        mean_wait=mean(log.waits),
        long_wait=percentile(log.waits, 0.9),
        mean_ride=mean(log.rides),
        kilometres=log.metres / 1000,
    )


def grade(wait):
    for limit, word in GRADES:
        if wait <= limit:
            return word
    return "poor"


def format_row(row):
    return (
        f"{row.period:<9}{row.controller:<11}{row.people:>7}{row.mean_wait:>8.1f}"
        f"{row.long_wait:>8.1f}{row.mean_ride:>8.1f}{row.kilometres:>7.2f}  {grade(row.mean_wait)}"
    )


def recommend(rows):
    """The controller that costs passengers the least time over the day."""
    totals = defaultdict(float)
    for row in rows:
        totals[row.controller] += row.people * (row.mean_wait + row.mean_ride)
    return min(sorted(totals), key=totals.get)


def worst_period(rows, controller):
    """The period in which a controller keeps people waiting longest."""
    own = [row for row in rows if row.controller == controller]
    return max(own, key=lambda row: row.long_wait).period


def render(building, summaries):
    rows = [row for row in summaries if row.building == building.name]
    lines = [f"{building.name}: {building.floors} floors, {building.cars} cars", HEADER]
    lines.extend(format_row(row) for row in rows)
    best = recommend(rows)
    lines.append(f"recommended controller: {best} (hardest period: {worst_period(rows, best)})")
    return "\n".join(lines)
