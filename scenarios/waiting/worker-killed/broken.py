import multiprocessing
import os


def decode(size):
    if size > 100:
        os._exit(70)  # as a C library does when it gives up
    return size


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(pool.map(decode, [10, 5000]))
