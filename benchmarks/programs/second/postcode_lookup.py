import functools
import re
from concurrent.futures import ProcessPoolExecutor


class Gazetteer:
    _instance = None

    def __init__(self):
        self.towns = {"LS": "Leeds", "YO": "York", "BA": "Bath"}
        self.seen = set()

    @classmethod
    def shared(cls):
        if cls._instance is None:
            cls._instance = cls()
        return cls._instance


@functools.lru_cache(maxsize=128)
def town(postcode):
    gazetteer = Gazetteer.shared()
    area = re.match(r"[A-Z]+", postcode).group()
    gazetteer.seen.add(area)
    return gazetteer.towns.get(area, "unknown")


if __name__ == "__main__":
    print("sending from", town("LS1 4AP"))
    postcodes = ["YO1 7HH", "LS1 4AP", "BA1 1LZ", "ZZ9 9ZZ"]
    with ProcessPoolExecutor(2) as executor:
        for postcode, name in zip(postcodes, executor.map(town, postcodes), strict=True):
            print(f"{postcode}: {name}")
