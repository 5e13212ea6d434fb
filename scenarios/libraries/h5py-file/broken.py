import multiprocessing

import h5py


def total(readings):
    print(readings[:].sum())


if __name__ == "__main__":
    with h5py.File("station.h5", "w") as file:
        file["readings"] = [3, 4, 5]
    with h5py.File("station.h5") as file:
        process = multiprocessing.Process(target=total, args=(file["readings"],))
        process.start()
        process.join()
