import multiprocessing
import os

archive = open(__file__, "rb", buffering=0)  # noqa: SIM115


def measure():
    print("not empty:", archive.seek(0, os.SEEK_END) > 0)


if __name__ == "__main__":
    surveyor = multiprocessing.Process(target=measure)
    surveyor.start()
    surveyor.join()
    print("it begins with", archive.read(6))
