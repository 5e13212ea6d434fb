import multiprocessing
import queue
import threading
import time


def fire(results):
    soaked = threading.Lock()
    soaked.acquire()
    threading.Timer(1.8, soaked.release).start()
    with soaked:
        results.put("cone 6 reached")


def main():
    results = multiprocessing.Queue()
    kiln = multiprocessing.Process(target=fire, args=(results,))
    began = time.monotonic()
    kiln.start()
    print("firing", end="", flush=True)
    while True:
        try:
            outcome = results.get(timeout=0.1)
            break
        except queue.Empty:
            print(".", end="", flush=True)
    kiln.join()
    print(f"\n{outcome} after {time.monotonic() - began:.1f} s")


if __name__ == "__main__":
    main()
