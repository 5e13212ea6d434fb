import multiprocessing
from concurrent.futures import ThreadPoolExecutor

resolver = ThreadPoolExecutor(1)


def look_up(name):
    print(resolver.submit(str.upper, name).result(timeout=1))


if __name__ == "__main__":
    look_up("parent")
    worker = multiprocessing.Process(target=look_up, args=("child",))
    worker.start()
    worker.join()
