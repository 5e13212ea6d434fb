import multiprocessing

results = multiprocessing.Queue()


def measure(text):
    results.put(len(text))


if __name__ == "__main__":
    worker = multiprocessing.Process(target=measure, args=("how long",))
    worker.start()
    print(results.get())
    worker.join()
