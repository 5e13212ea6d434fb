import multiprocessing


def discount(percent):
    def apply(price):
        return price - price * percent // 100

    return apply


if __name__ == "__main__":
    with multiprocessing.Manager() as manager:
        offers = manager.dict()
        offers["spring"] = discount(10)
        print(offers["spring"](200))
