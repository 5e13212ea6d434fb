import random
import string
from multiprocessing import Process


class CodeMaker:
    alphabet = string.ascii_uppercase + string.digits

    def __init__(self):
        self._rng = random.Random()

    def code(self):
        return "-".join("".join(self._rng.choices(self.alphabet, k=4)) for _ in range(3))


maker = CodeMaker()


def print_run(shop, count):
    with open(f"vouchers-{shop}.txt", "w") as sheet:
        sheet.writelines(maker.code() + "\n" for _ in range(count))


if __name__ == "__main__":
    runs = [Process(target=print_run, args=(shop, 3)) for shop in ("leeds", "york", "hull")]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    print(f"{len(runs)} sheets ready")
