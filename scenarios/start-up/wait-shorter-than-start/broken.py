import multiprocessing
import time

if __name__ != "__main__":
    time.sleep(1.2)  # stands for a heavy import


def report(status):
    status.put("up")


if __name__ == "__main__":
    status = multiprocessing.Queue()
    service = multiprocessing.Process(target=report, args=(status,), daemon=True)
    service.start()
    print(status.get(timeout=1))
