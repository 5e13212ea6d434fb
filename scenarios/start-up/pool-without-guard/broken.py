import multiprocessing


def word_count(text):
    return len(text.split())


with multiprocessing.Pool(2) as pool:
    print(pool.map(word_count, ["one two", "three"]))
