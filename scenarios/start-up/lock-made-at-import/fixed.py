import multiprocessing
import time


def serve(cache_lock, ready):
    with cache_lock:
        ready.set()
    time.sleep(60)


if __name__ == "__main__":
    cache_lock, ready = multiprocessing.Lock(), multiprocessing.Event()
    server = multiprocessing.Process(target=serve, args=(cache_lock, ready))
    server.start()
    ready.wait()
    server.terminate()
    server.join()
