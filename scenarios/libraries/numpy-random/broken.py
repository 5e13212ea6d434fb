import multiprocessing

from numpy import random


def walk(ends):
    ends.put(random.normal(size=100).sum())


if __name__ == "__main__":
    ends = multiprocessing.SimpleQueue()
    workers = [multiprocessing.Process(target=walk, args=(ends,)) for _ in range(2)]
    for worker in workers:
        worker.start()
    print(len({ends.get() for _ in workers}), "different walks")
    for worker in workers:
        worker.join()
