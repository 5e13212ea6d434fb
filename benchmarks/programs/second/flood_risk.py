import statistics
from multiprocessing import Pool
from random import Random


class River:
    weather = Random()

    def __init__(self, mean_level):
        self.mean_level = mean_level

    def worst_level(self, years):
        return max(self.weather.gauss(self.mean_level, 0.4) for _ in range(years))


def century(trial):
    return trial, River(2.1).worst_level(100)


if __name__ == "__main__":
    with Pool(2, maxtasksperchild=1) as pool:
        peaks = dict(pool.map(century, range(4), chunksize=1))
    print(f"100-year flood: {statistics.fmean(peaks.values()):.2f} m over {len(peaks)} trials")
