import multiprocessing
from pathlib import Path

from loguru import logger


def ship(parcel):
    logger.info("shipped {}", parcel)


if __name__ == "__main__":
    logger.remove()
    logger.add("shipping.log", format="{message}", enqueue=True)
    process = multiprocessing.Process(target=ship, args=("A-1",))
    process.start()
    process.join()
    logger.remove()
    assert Path("shipping.log").read_text() == "shipped A-1\n", "the worker's record is missing"
