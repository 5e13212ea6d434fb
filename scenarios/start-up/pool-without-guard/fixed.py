import multiprocessing


def word_count(text):
    return len(text.split())


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(pool.map(word_count, ["one two", "three"]))
