"""Preview the platform displays as they will look at the start of the morning peak."""

import time
from multiprocessing import Process
from unittest import mock

MORNING_PEAK = 1709537400
SERVICES = {
    1: [("Airport", 4), ("Harbour", 19)],
    2: [("University", 7), ("Old Town", 26)],
}


def show(platform):
    now = time.time()
    for destination, minutes in SERVICES[platform]:
        leaves = time.strftime("%H:%M:%S", time.gmtime(now + minutes * 60))
        print(f"{leaves}  platform {platform}  {destination}")


def preview(moment):
    with mock.patch("time.time", return_value=moment):
        for platform in SERVICES:
            display = Process(target=show, args=(platform,))
            display.start()
            display.join()


if __name__ == "__main__":
    preview(MORNING_PEAK)
