import multiprocessing

from lxml import etree


def show(text):
    print(etree.fromstring(text).findtext("title"))


if __name__ == "__main__":
    shelf = etree.fromstring("<shelf><book><title>Emma</title></book></shelf>")
    process = multiprocessing.Process(target=show, args=(etree.tostring(shelf[0]),))
    process.start()
    process.join()
