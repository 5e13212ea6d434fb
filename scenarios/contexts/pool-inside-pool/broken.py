import multiprocessing


def folder_size(names):
    with multiprocessing.Pool(1) as inner:
        return sum(inner.map(len, names))


if __name__ == "__main__":
    folders = [["a.txt", "b.txt"], ["notes.md"]]
    with multiprocessing.Pool(2) as pool:
        print(pool.map(folder_size, folders))
