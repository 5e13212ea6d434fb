"""The road, and who drives on it."""

import random
import string
from dataclasses import dataclass

GATES = {"Ash": 0, "Birch": 14, "Cedar": 33, "Elm": 41, "Fir": 68, "Oak": 90}
KINDS = ["car"] * 6 + ["van"] * 2 + ["lorry", "coach"]


@dataclass(frozen=True)
class Journey:
    number: int
    plate: str
    kind: str
    entry: str
    exit: str
    minute: int

    @property
    def kilometres(self):
        return abs(GATES[self.exit] - GATES[self.entry])

    @property
    def hour(self):
        return self.minute // 60

    @property
    def is_northbound(self):
        return GATES[self.exit] > GATES[self.entry]

    def gates_passed(self):
        low, high = sorted((GATES[self.entry], GATES[self.exit]))
        return [name for name, place in GATES.items() if low <= place <= high]


def make_plate(generator):
    if generator.random() < 0.05:
        return "AMB" + str(generator.randrange(100, 999))
    letters = "".join(generator.choice(string.ascii_uppercase) for _ in range(3))
    return letters + str(generator.randrange(100, 999))


def simulate_day(count, seed):
    generator = random.Random(seed)
    journeys = []
    for number in range(count):
        entry, way_out = generator.sample(sorted(GATES), 2)
        kind = generator.choice(KINDS)
        minute = generator.randrange(24 * 60)
        journeys.append(Journey(number, make_plate(generator), kind, entry, way_out, minute))
    journeys.sort(key=lambda journey: journey.minute)
    return journeys


def parse_line(line):
    fields = [field.strip() for field in line.split(",")]
    if len(fields) != 6:
        raise ValueError(f"six fields are needed: {line!r}")
    number, plate, kind, entry, way_out, minute = fields
    if entry not in GATES or way_out not in GATES:
        raise ValueError(f"unknown gate: {line!r}")
    return Journey(int(number), plate.upper(), kind, entry, way_out, int(minute))


def batches(items, size):
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch
