import multiprocessing


def greeting(language):
    return {"en": "hello", "fi": "hei"}[language]


if __name__ == "__main__":
    for language in ("en", "fi"):
        with multiprocessing.Pool(1) as pool:
            print(pool.apply(greeting, (language,)))
