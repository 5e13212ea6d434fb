import multiprocessing


def decode(size):
    if size > 100:
        return None
    return size


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(pool.map(decode, [10, 5000]))
