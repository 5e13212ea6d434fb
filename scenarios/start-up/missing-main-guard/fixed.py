import multiprocessing


def resize(name):
    print("resized", name)


if __name__ == "__main__":
    worker = multiprocessing.Process(target=resize, args=("cover.png",))
    worker.start()
    worker.join()
