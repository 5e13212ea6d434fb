import collections
import json
import os
import secrets
import tempfile
import time
from multiprocessing import Pool, current_process

URLS = [f"/catalogue/page-{number}" for number in range(1, 9)]


def visit(url):
    started = time.time()
    time.sleep(0.005 + secrets.randbelow(30) / 1000)
    return {"url": url, "by": current_process().name, "ppid": os.getppid(), "took": time.time() - started}


def main():
    shares = collections.Counter()
    prefix = time.strftime("crawl-%H%M%S-")
    with Pool(3) as pool, tempfile.NamedTemporaryFile("w", dir=".", prefix=prefix, delete=False) as trace:
        for record in pool.imap_unordered(visit, URLS):
            shares[record["by"]] += 1
            print(json.dumps({**record, "span": secrets.token_hex(4)}), file=trace)
    print("pages per worker:", sorted(shares.values(), reverse=True))
    print(f"{shares.total()} pages, trace in {os.path.basename(trace.name)}")


if __name__ == "__main__":
    main()
