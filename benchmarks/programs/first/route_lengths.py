import math
from multiprocessing import Pool

DEPOTS = {"north": (0, 9), "east": (8, 2), "south": (1, -7), "west": (-6, 1)}
_legs = {}
_lookups = 0


def leg(start, end):
    global _lookups
    _lookups += 1
    key = frozenset((start, end))
    if key not in _legs:
        _legs[key] = math.dist(DEPOTS[start], DEPOTS[end])
    return _legs[key]


def length(route):
    return round(sum(leg(route[i], route[i + 1]) for i in range(len(route) - 1)), 2)


if __name__ == "__main__":
    current = length(["north", "south", "east", "west"])
    print(f"current route {current} km ({_lookups} legs)")
    candidates = [
        ["north", "east", "south", "west"],
        ["north", "west", "south", "east"],
        ["north", "south", "west", "east"],
    ]
    with Pool(2) as pool:
        for route, km in zip(candidates, pool.map(length, candidates), strict=True):
            print(" > ".join(route), f"{km - current:+.2f}")
