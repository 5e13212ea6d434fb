import logging
import multiprocessing

log = logging.getLogger("payroll")
TAX_RATE = 0.0
processed = None


class Rounding:
    places = 0


def configure(rate, places, counter):
    global TAX_RATE, processed
    TAX_RATE, processed = rate, counter
    Rounding.places = places
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(processName)s %(message)s", force=True)


def net_pay(entry):
    name, gross = entry
    with processed.get_lock():
        processed.value += 1
    log.info("payslip for %s", name)
    return name, round(gross * (1 - TAX_RATE), Rounding.places)


if __name__ == "__main__":
    settings = (0.215, 2, multiprocessing.Value("i", 0))
    configure(*settings)
    staff = {"Okafor": 3120, "Lindqvist": 2875, "Moreau": 3499}
    with multiprocessing.Pool(2, configure, settings, maxtasksperchild=1) as pool:
        slips = dict(pool.imap_unordered(net_pay, staff.items()))
    print(sorted(slips.items()), processed.value)
