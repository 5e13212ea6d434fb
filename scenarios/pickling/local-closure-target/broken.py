import multiprocessing


class Prefetcher:
    def __init__(self, samples):
        self.samples = samples
        self.queue = multiprocessing.Queue()

    def start(self):
        def fill():
            for sample in self.samples:
                self.queue.put(sample * 2)

        self.worker = multiprocessing.Process(target=fill)
        self.worker.start()


if __name__ == "__main__":
    prefetcher = Prefetcher([1, 2, 3])
    prefetcher.start()
    print([prefetcher.queue.get() for _ in prefetcher.samples])
    prefetcher.worker.join()
