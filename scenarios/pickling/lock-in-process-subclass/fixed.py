import collections
import multiprocessing
import threading


class Indexer(multiprocessing.Process):
    def __init__(self, words):
        super().__init__()
        self.words = words

    def run(self):
        self.guard = threading.Lock()
        self.counts = collections.defaultdict(lambda: 0)
        for word in self.words:
            with self.guard:
                self.counts[word] += 1
        print(sorted(self.counts.items()))


if __name__ == "__main__":
    indexer = Indexer(["ebb", "flow", "ebb"])
    indexer.start()
    indexer.join()
