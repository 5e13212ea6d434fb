import os
from concurrent.futures import ProcessPoolExecutor

PRICES = {"kettle": 34.5, "toaster": 27.99, "blender": 61.25}
MARKETS = {"uk": ".", "de": ","}


def price_line(item):
    mark = os.getenv("DECIMAL_MARK", ".")
    print(f"  {item:<10}{PRICES[item]:.2f}".replace(".", mark), flush=True)


def publish(market):
    print(f"[{market}]", flush=True)
    os.environ["DECIMAL_MARK"] = MARKETS[market]
    with ProcessPoolExecutor(max_workers=1) as executor:
        for item in PRICES:
            executor.submit(price_line, item)


if __name__ == "__main__":
    for market in MARKETS:
        publish(market)
