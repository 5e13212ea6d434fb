import multiprocessing

if __name__ == "__main__":
    del globals()["__spec__"]  # as the tool leaves it
    worker = multiprocessing.Process(target=print, args=("done",))
    worker.start()
    worker.join()
