import multiprocessing
import os
from pathlib import Path


def count_children():
    return len(Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())


def idle(done):
    done.wait()


if __name__ == "__main__":
    done = multiprocessing.Event()
    worker = multiprocessing.Process(target=idle, args=(done,))
    worker.start()
    running = count_children()
    done.set()
    worker.join()
    assert running == 1, f"{running} workers"
