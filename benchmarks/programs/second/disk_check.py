"""A monitoring plug-in: status 0 is OK, 1 WARNING and 2 CRITICAL."""

import logging
import multiprocessing
import os
import sys

logging.basicConfig(format="%(asctime)s [%(process)d] %(levelname)s %(message)s")
VOLUMES = {"system": (41, 100), "media": (1930, 2000), "mail": (170, 200)}
LABELS = ["OK", "WARNING", "CRITICAL"]


def check(volume):
    used, size = VOLUMES[volume]
    status = (used / size > 0.8) + (used / size > 0.95)
    if status:
        logging.log(logging.ERROR if status == 2 else logging.WARNING, "%s: %d of %d GB", volume, used, size)
    sys.exit(status)


if __name__ == "__main__":
    checks = [multiprocessing.Process(target=check, args=(volume,)) for volume in VOLUMES]
    for process in checks:
        process.start()
    for process in checks:
        process.join()
    worst = max(process.exitcode for process in checks)
    print(f"DISK {LABELS[worst]} | volumes={len(checks)} load={os.getloadavg()[0]:.2f}")
    sys.exit(worst)
