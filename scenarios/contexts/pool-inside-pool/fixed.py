import multiprocessing


def folder_size(names, pool):
    return sum(pool.map(len, names))


if __name__ == "__main__":
    folders = [["a.txt", "b.txt"], ["notes.md"]]
    with multiprocessing.Pool(2) as pool:
        print([folder_size(names, pool) for names in folders])
