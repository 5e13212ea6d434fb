import multiprocessing
import time

cache_lock = multiprocessing.Lock()


def serve(ready):
    with cache_lock:
        ready.set()
    time.sleep(60)


if __name__ == "__main__":
    ready = multiprocessing.Event()
    server = multiprocessing.Process(target=serve, args=(ready,))
    server.start()
    ready.wait()
    server.terminate()
    server.join()
