import multiprocessing


def infer(batch):
    print("inferred", batch)


if __name__ == "__main__":
    worker = multiprocessing.get_context("spawn").Process(target=infer, args=([1, 2],))
    worker.start()
    worker.join()
