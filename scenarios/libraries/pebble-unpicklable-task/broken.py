from pebble import ProcessPool


def cheapest(offers):
    with ProcessPool(1) as pool:
        return pool.schedule(min, [offers], {"key": lambda offer: offer[1]}).result()


if __name__ == "__main__":
    print(cheapest([("north", 12), ("south", 9)]))
