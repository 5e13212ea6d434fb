import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

disk = ThreadPoolExecutor(max_workers=1)
BASKETS = [[250, 120], [999], [75, 75, 310]]


def store(name, text):
    return disk.submit(Path(name).write_text, text).result()


def archive_detached(totals):
    pid = os.fork()
    if pid:
        return pid
    try:
        store("archive.txt", "\n".join(map(str, totals)))
    finally:
        os._exit(0)


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        totals = pool.map(sum, BASKETS)
    store("today.txt", f"{sum(totals)}\n")
    os.waitpid(archive_detached(totals), 0)
    print("till closed")
