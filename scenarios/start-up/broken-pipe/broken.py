import multiprocessing


def load_batches(dataset):
    print("loaded", len(dataset), "bytes")


dataset = bytes(4 * 1024 * 1024)
loader = multiprocessing.Process(target=load_batches, args=(dataset,))
loader.start()
loader.join()
