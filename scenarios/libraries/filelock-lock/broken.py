import multiprocessing

from filelock import FileLock


def record(lock, line):
    with lock, open("ledger.txt", "a") as ledger:
        return ledger.write(line)


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(record, (FileLock("ledger.lock"), "paid")))
