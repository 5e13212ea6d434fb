import multiprocessing


def average(values):
    print(sum(values) / len(values))


if __name__ == "__main__":
    worker = multiprocessing.Process(target=average, args=([],))
    worker.start()
    worker.join()
