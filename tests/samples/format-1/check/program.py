import contextlib
import multiprocessing
import os
import threading

RATE = 1


def send(queue):
    queue.put(threading.Lock())


def scaled():
    print(1 / (RATE - 1))


def start(target, *args):
    child = multiprocessing.Process(target=target, args=args)
    child.start()
    child.join()


if __name__ == "__main__":
    RATE = 2
    with contextlib.closing(multiprocessing.Queue()) as queue:
        send(queue)
    queue.join_thread()
    start(scaled)
    start(os._exit, 3)
    start(list, (row for row in [1]))
