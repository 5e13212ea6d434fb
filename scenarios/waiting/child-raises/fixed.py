import multiprocessing


def average(values):
    print(sum(values) / len(values) if values else "no data")


if __name__ == "__main__":
    worker = multiprocessing.Process(target=average, args=([],))
    worker.start()
    worker.join()
    raise SystemExit(worker.exitcode)
