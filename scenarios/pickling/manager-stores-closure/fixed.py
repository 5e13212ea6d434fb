import functools
import multiprocessing


def discount(percent, price):
    return price - price * percent // 100


if __name__ == "__main__":
    with multiprocessing.Manager() as manager:
        offers = manager.dict()
        offers["spring"] = functools.partial(discount, 10)
        print(offers["spring"](200))
