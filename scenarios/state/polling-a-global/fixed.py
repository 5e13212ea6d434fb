import multiprocessing
import time


def monitor(stop):
    while not stop.is_set():
        time.sleep(0.05)
    print("monitor stopped")


if __name__ == "__main__":
    stop = multiprocessing.Event()
    watcher = multiprocessing.Process(target=monitor, args=(stop,))
    watcher.start()
    stop.set()
    watcher.join()
