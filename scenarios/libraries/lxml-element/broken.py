import multiprocessing

from lxml import etree


def show(book):
    print(book.findtext("title"))


if __name__ == "__main__":
    shelf = etree.fromstring("<shelf><book><title>Emma</title></book></shelf>")
    process = multiprocessing.Process(target=show, args=(shelf[0],))
    process.start()
    process.join()
