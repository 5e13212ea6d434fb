import multiprocessing

import pint

units = pint.UnitRegistry()
units.define("crate = 12 * liter")


def show(amount):
    print(amount.to("liter"))


if __name__ == "__main__":
    process = multiprocessing.Process(target=show, args=(2 * units.crate,))
    process.start()
    process.join()
