import multiprocessing


class Point:
    x = 3


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(getattr, (Point(), "x")))
