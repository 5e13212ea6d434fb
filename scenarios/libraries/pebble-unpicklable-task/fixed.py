from pebble import ProcessPool


def price(offer):
    return offer[1]


def cheapest(offers):
    with ProcessPool(1) as pool:
        return pool.schedule(min, [offers], {"key": price}).result()


if __name__ == "__main__":
    print(cheapest([("north", 12), ("south", 9)]))
