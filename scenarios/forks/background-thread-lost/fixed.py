import multiprocessing
from concurrent.futures import ThreadPoolExecutor


def look_up(name):
    with ThreadPoolExecutor(1) as resolver:
        print(resolver.submit(str.upper, name).result())


if __name__ == "__main__":
    look_up("parent")
    worker = multiprocessing.Process(target=look_up, args=("child",))
    worker.start()
    worker.join()
