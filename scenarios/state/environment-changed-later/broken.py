import multiprocessing
import os


def greeting():
    return {"en": "hello", "fi": "hei"}[os.environ["SHOP_LANGUAGE"]]


if __name__ == "__main__":
    for language in ("en", "fi"):
        os.environ["SHOP_LANGUAGE"] = language
        with multiprocessing.Pool(1) as pool:
            print(pool.apply(greeting))
