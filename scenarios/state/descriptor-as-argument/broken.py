import multiprocessing
import os


def count_bytes(descriptor):
    print(os.fstat(descriptor).st_size > 0)


if __name__ == "__main__":
    with open(__file__) as source:
        os.dup2(source.fileno(), 40)
    counter = multiprocessing.Process(target=count_bytes, args=(40,))
    counter.start()
    counter.join()
