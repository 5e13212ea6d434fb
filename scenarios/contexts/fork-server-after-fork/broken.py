import multiprocessing
import os
import sys


def greet(context, name):
    child = context.Process(target=print, args=("hello from", name))
    child.start()
    child.join()


if __name__ == "__main__":
    greet(multiprocessing, "the parent")
    copy = os.fork()
    if copy == 0:
        greet(multiprocessing, "the copy")
        os._exit(0)
    sys.exit(bool(os.waitpid(copy, 0)[1]))
