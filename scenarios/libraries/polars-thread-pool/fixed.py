import multiprocessing

import polars as pl


def show_totals():
    sales = pl.DataFrame({"shop": ["a", "b", "a"], "sold": [1, 2, 3]})
    print(sales.group_by("shop").sum().sort("shop").rows())


if __name__ == "__main__":
    show_totals()
    process = multiprocessing.get_context("spawn").Process(target=show_totals)
    process.start()
    process.join()
