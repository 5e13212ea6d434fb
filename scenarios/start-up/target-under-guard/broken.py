from concurrent.futures import ProcessPoolExecutor

if __name__ == "__main__":

    def to_celsius(fahrenheit):
        return round((fahrenheit - 32) / 1.8)

    with ProcessPoolExecutor(1) as executor:
        print(executor.submit(to_celsius, 212).result())
