import multiprocessing
import time

stop = multiprocessing.Event()


def monitor():
    while not stop.is_set():
        time.sleep(0.05)
    print("monitor stopped")


if __name__ == "__main__":
    watcher = multiprocessing.Process(target=monitor)
    watcher.start()
    stop.set()
    watcher.join()
