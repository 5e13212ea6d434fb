import multiprocessing

multiprocessing.set_start_method("spawn")


def infer(batch):
    print("inferred", batch)


if __name__ == "__main__":
    worker = multiprocessing.Process(target=infer, args=([1, 2],))
    worker.start()
    worker.join()
