import multiprocessing


class RowError(Exception):
    def __init__(self, row, problem):
        super().__init__(f"row {row}: {problem}")


def validate(row):
    raise RowError(row, "no date")


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        try:
            pool.map(validate, [7])
        except RowError as error:
            print("rejected:", error)
