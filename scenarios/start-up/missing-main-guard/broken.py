import multiprocessing


def resize(name):
    print("resized", name)


worker = multiprocessing.Process(target=resize, args=("cover.png",))
worker.start()
worker.join()
