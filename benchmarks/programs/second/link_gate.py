"""Exit with status 1 when a page links to one that does not exist."""

import multiprocessing as mp
import re

PAGES = {
    "home": "See [install](install) and [usage](usage).",
    "install": "Back to [home](home).",
    "usage": "Read the [options](options) first.",
}
dangling = mp.SimpleQueue()


def scan(page):
    for target in re.findall(r"\]\((\w+)\)", PAGES[page]):
        if target not in PAGES:
            dangling.put((page, target))


def main():
    scanners = [mp.Process(target=scan, args=(page,)) for page in PAGES]
    for scanner in scanners:
        scanner.start()
    for scanner in scanners:
        scanner.join()
    print("scanned", ", ".join(PAGES))
    return 0 if dangling.empty() else 1


if __name__ == "__main__":
    raise SystemExit(main())
