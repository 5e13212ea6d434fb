import multiprocessing


def append(lock, line):
    with lock, open("journal.txt", "a") as journal:
        journal.write(line + "\n")
    return line


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        lock = multiprocessing.Lock()
        print(pool.starmap(append, [(lock, "opened"), (lock, "closed")]))
