import multiprocessing
import os


def watch(owner):
    print("orphaned" if os.getppid() != owner else "looked after")


if __name__ == "__main__":
    watcher = multiprocessing.Process(target=watch, args=(os.getpid(),))
    watcher.start()
    watcher.join()
