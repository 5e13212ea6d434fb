import multiprocessing

import pandas as pd


def area(row):
    width, height = row
    return width * height


if __name__ == "__main__":
    rooms = pd.DataFrame({"width": [3, 4], "height": [5, 6]})
    with multiprocessing.Pool(1) as pool:
        print(pool.map(area, rooms.itertuples(index=False)))
