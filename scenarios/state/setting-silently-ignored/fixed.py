from concurrent.futures import ProcessPoolExecutor

OPTIONS = {"decimals": 0}


def tidy(value, options):
    return round(value, options["decimals"])


if __name__ == "__main__":
    OPTIONS["decimals"] = 2
    with ProcessPoolExecutor(2) as executor:
        print(list(executor.map(tidy, [3.14159, 2.71828], [OPTIONS] * 2)))
