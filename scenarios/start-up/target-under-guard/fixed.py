from concurrent.futures import ProcessPoolExecutor


def to_celsius(fahrenheit):
    return round((fahrenheit - 32) / 1.8)


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as executor:
        print(executor.submit(to_celsius, 212).result())
