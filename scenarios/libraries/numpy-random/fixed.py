import multiprocessing

from numpy import random


def walk(ends, generator):
    ends.put(generator.normal(size=100).sum())


if __name__ == "__main__":
    ends = multiprocessing.SimpleQueue()
    generators = random.default_rng().spawn(2)
    workers = [multiprocessing.Process(target=walk, args=(ends, generator)) for generator in generators]
    for worker in workers:
        worker.start()
    print(len({ends.get() for _ in workers}), "different walks")
    for worker in workers:
        worker.join()
