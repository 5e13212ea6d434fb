import multiprocessing
import threading
import time


class Rates:
    INDICATIVE = 1.10

    def __init__(self):
        self._guard = threading.Lock()
        self._table = {"EUR": 1.08}

    def refresh(self, begun):
        with self._guard:
            begun.set()
            time.sleep(0.6)
            self._table["CHF"] = 1.13

    def get(self, currency):
        if not self._guard.acquire(timeout=1.2):
            return self.INDICATIVE
        try:
            return self._table[currency]
        finally:
            self._guard.release()


rates = Rates()


def quote(amount):
    return f"{amount} EUR = {amount * rates.get('EUR'):.2f} USD"


if __name__ == "__main__":
    begun = threading.Event()
    threading.Thread(target=rates.refresh, args=(begun,)).start()
    begun.wait()
    with multiprocessing.Pool(1) as pool:
        print(pool.apply(quote, (5,)))
