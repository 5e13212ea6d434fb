import functools
import multiprocessing
import operator

if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(pool.map(functools.partial(operator.mul, 100), [3, 5, 8]))
