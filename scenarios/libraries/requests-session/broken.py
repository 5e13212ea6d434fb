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
    process = multiprocessing.Process(target=visit, args=(site, "child"))
    process.start()
    process.join()
