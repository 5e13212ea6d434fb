import multiprocessing
import os


def count_bytes(path):
    print(os.stat(path).st_size > 0)


if __name__ == "__main__":
    counter = multiprocessing.Process(target=count_bytes, args=(__file__,))
    counter.start()
    counter.join()
