import multiprocessing
import os
import time

OFFICES = {"Lisbon": "WET0", "Helsinki": "EET-2", "Mumbai": "IST-5:30"}
MEETINGS = {"planning": 1705309200, "review": 1705327200}


def local_start(title):
    return f"{title} {time.strftime('%H:%M:%S', time.localtime(MEETINGS[title]))}"


def agenda(zone):
    os.environ["TZ"] = zone
    time.tzset()
    with multiprocessing.Pool(1) as pool:
        return pool.map(local_start, MEETINGS)


if __name__ == "__main__":
    for office, zone in OFFICES.items():
        print(f"{office:<9}", " | ".join(agenda(zone)))
