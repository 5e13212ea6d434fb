import multiprocessing
import random


def draw_ticket():
    print("ticket", random.Random().getrandbits(48))


if __name__ == "__main__":
    for _ in range(2):
        clerk = multiprocessing.Process(target=draw_ticket)
        clerk.start()
        clerk.join()
