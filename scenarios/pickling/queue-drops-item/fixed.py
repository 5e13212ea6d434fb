import multiprocessing


def store(orders):
    print("stored", [(name, list(lines)) for name, lines in iter(orders.get, None)])


if __name__ == "__main__":
    orders = multiprocessing.Queue()
    writer = multiprocessing.Process(target=store, args=(orders,))
    writer.start()
    orders.put(("first", [price * 2 for price in [3, 4]]))
    orders.put(None)
    writer.join()
