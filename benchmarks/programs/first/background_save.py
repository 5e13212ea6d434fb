import json
import os
import threading
import time
from multiprocessing import Pool


class Scores:
    def __init__(self):
        self.lock = threading.Lock()
        self.table = {}
        self.compacting = threading.Event()

    def compact(self):
        with self.lock:
            self.compacting.set()
            time.sleep(0.8)
            self.table = {player: points for player, points in self.table.items() if points}

    def save(self, path):
        pid = os.fork()
        if pid == 0:
            with self.lock, open(path, "w") as out:
                json.dump(self.table, out)
            os._exit(0)
        return pid


def score(word):
    return word, sum(letter in "aeiou" for letter in word)


if __name__ == "__main__":
    scores = Scores()
    with Pool(2) as pool:
        scores.table.update(pool.map(score, ["ada", "lynn", "eileen"]))
    threading.Thread(target=scores.compact).start()
    scores.compacting.wait()
    os.waitpid(scores.save("scores.json"), 0)
    print("saved")
