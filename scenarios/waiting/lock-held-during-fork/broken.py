import multiprocessing
import threading

cache_lock = threading.Lock()


def refresh_cache(began, may_finish):
    with cache_lock:
        began.set()
        may_finish.wait()


def read_cache():
    with cache_lock:
        print("read the cache")


if __name__ == "__main__":
    began, may_finish = threading.Event(), threading.Event()
    reader = multiprocessing.Process(target=read_cache)
    threading.Thread(target=refresh_cache, args=(began, may_finish)).start()
    began.wait()
    reader.start()
    may_finish.set()
    reader.join()
