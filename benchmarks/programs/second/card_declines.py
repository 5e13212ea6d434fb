import logging
import re
from multiprocessing import Pool

logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
logger = logging.getLogger("checkout")

CHARGES = [("4000-0000-0000-0002", 120), ("4242-4242-4242-4242", 35), ("4000-0000-0000-9995", 410)]


class MaskCards(logging.Filter):
    def filter(self, record):
        record.msg = re.sub(r"(\d{4}-){3}", "0000-0000-0000-", record.getMessage())
        record.args = ()
        return True


def charge(card, amount):
    if amount > 100:
        logger.warning("declined %s for %d", card, amount)
        return False
    return True


if __name__ == "__main__":
    logger.addFilter(MaskCards())
    with Pool(2) as pool:
        accepted = pool.starmap(charge, CHARGES)
    print(f"{sum(accepted)} of {len(accepted)} accepted")
