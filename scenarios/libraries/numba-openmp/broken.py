import multiprocessing
import sys

import numba


@numba.njit(parallel=True)
def sum_of_squares(count):
    total = 0
    for number in numba.prange(count):
        total += number * number
    return total


def show(count):
    print(sum_of_squares(count))


if __name__ == "__main__":
    show(10)
    process = multiprocessing.Process(target=show, args=(100,))
    process.start()
    process.join()
    sys.exit(process.exitcode)
