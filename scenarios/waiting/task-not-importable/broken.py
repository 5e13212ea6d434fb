import multiprocessing

if __name__ == "__main__":

    class Point:
        x = 3

    with multiprocessing.Pool(1) as pool:
        print(pool.apply(getattr, (Point(), "x")))
