import multiprocessing

import requests
import server

session = requests.Session()
session.trust_env = False


def visit(site, name):
    print(name, "is on the connection of", session.get(f"{site}/{name}").text)


if __name__ == "__main__":
    site = server.start()
    visit(site, "parent")
    for name in ("first", "second"):
        process = multiprocessing.Process(target=visit, args=(site, name))
        process.start()
        process.join()
