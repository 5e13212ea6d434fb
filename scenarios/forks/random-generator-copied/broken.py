import multiprocessing
import random

generator = random.Random()


def draw_ticket():
    print("ticket", generator.getrandbits(48))


if __name__ == "__main__":
    for _ in range(2):
        clerk = multiprocessing.Process(target=draw_ticket)
        clerk.start()
        clerk.join()
