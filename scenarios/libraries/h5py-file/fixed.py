import multiprocessing

import h5py


def total(path, name):
    with h5py.File(path) as file:
        print(file[name][:].sum())


if __name__ == "__main__":
    with h5py.File("station.h5", "w") as file:
        file["readings"] = [3, 4, 5]
    process = multiprocessing.Process(target=total, args=("station.h5", "readings"))
    process.start()
    process.join()
