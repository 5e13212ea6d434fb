import multiprocessing


def measure(text, results):
    results.put(len(text))


if __name__ == "__main__":
    results = multiprocessing.Queue()
    worker = multiprocessing.Process(target=measure, args=("how long", results))
    worker.start()
    print(results.get())
    worker.join()
