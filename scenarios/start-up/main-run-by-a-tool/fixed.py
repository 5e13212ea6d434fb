import multiprocessing

if __name__ == "__main__":
    del globals()["__spec__"]  # as the tool leaves it
    __spec__ = None
    worker = multiprocessing.Process(target=print, args=("done",))
    worker.start()
    worker.join()
