import multiprocessing
import queue
import threading


class Reporter:
    def __init__(self, path):
        self.path = path
        self.pending = queue.SimpleQueue()
        threading.Thread(target=self._drain, daemon=True).start()

    def _drain(self):
        while True:
            line, written = self.pending.get()
            with open(self.path, "a") as out:
                out.write(line + "\n")
            written.set()

    def count(self, name, value):
        written = threading.Event()
        self.pending.put((f"{name}:{value}|c", written))
        written.wait(0.5)


metrics = Reporter("metrics.txt")


def index(text):
    words = set(text.split())
    metrics.count("words.indexed", len(words))
    return words


if __name__ == "__main__":
    metrics.count("runs", 1)
    with multiprocessing.Pool(1) as pool:
        vocabulary = set().union(*pool.map(index, ["red sky at night", "red sky in the morning"]))
    print(len(vocabulary), "distinct words")
