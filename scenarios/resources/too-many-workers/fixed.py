from concurrent.futures import ProcessPoolExecutor

CORES = 64

if __name__ == "__main__":
    with ProcessPoolExecutor(min(CORES, 61)) as executor:
        print(executor.submit(pow, 2, 10).result())
