import multiprocessing

from filelock import FileLock


def record(lock_path, line):
    with FileLock(lock_path), open("ledger.txt", "a") as ledger:
        return ledger.write(line)


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(record, ("ledger.lock", "paid")))
