import multiprocessing
import time

skipped = multiprocessing.Value("i", 0)

READINGS = [
    ["20.5", "20.7", "n/a", "21.0"],
    ["18.2", "18.1", "18.4", "18.3"],
    ["22.9", "", "23.1", "23.4"],
]


def average(batch):
    values = []
    for text in batch:
        try:
            values.append(float(text))
        except ValueError:
            with skipped.get_lock():
                skipped.value += 1
    return round(sum(values) / len(values), 1)


if __name__ == "__main__":
    began = time.perf_counter()
    with multiprocessing.Pool(2) as pool:
        means = pool.map(average, READINGS)
        pool.close()
        pool.join()
    print("means:", *means)
    print(f"{len(means)} batches, {skipped.value} skipped, {time.perf_counter() - began:.3f}s")
