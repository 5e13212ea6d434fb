import logging
import multiprocessing as mp

log = logging.getLogger("refunds")
audit = logging.getLogger("refunds.audit")

REQUESTS = [("A-1001", 1250), ("A-1002", 98000), ("A-1003", 430), ("A-1004", 7600)]
LIMIT = 50000


def settle(order, cents):
    if cents > LIMIT:
        log.warning("%s needs a second signature", order)
        return 0
    audit.info("refunded %s: %d cents", order, cents)
    return cents


def main():
    logging.basicConfig(format="%(message)s")
    audit.setLevel(logging.INFO)
    with mp.Pool(2) as pool:
        paid = pool.starmap(settle, REQUESTS)
    print(f"paid out {sum(paid) / 100:.2f}")


if __name__ == "__main__":
    main()
