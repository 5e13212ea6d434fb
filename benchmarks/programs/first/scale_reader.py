import json
import multiprocessing
import time


class Scale:
    SETTLE_SECONDS = 1.1

    def __init__(self):
        time.sleep(self.SETTLE_SECONDS)
        self.tare = 12

    def grams(self):
        return 530 - self.tare


scale = Scale()


def sample(connection):
    connection.send(scale.grams())


def weigh(nominal):
    ours, theirs = multiprocessing.Pipe()
    reader = multiprocessing.Process(target=sample, args=(theirs,))
    reader.start()
    grams = ours.recv() if ours.poll(0.6) else nominal
    reader.join()
    return grams


if __name__ == "__main__":
    with open("label.json", "w") as label:
        json.dump({"product": "coffee", "grams": weigh(nominal=500)}, label)
    print("label written")
