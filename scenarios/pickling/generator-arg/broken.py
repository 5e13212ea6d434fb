import multiprocessing


def read_batches(size):
    for start in range(0, 6, size):
        yield list(range(start, start + size))


class Dataset:
    def __init__(self, batch_size):
        self.batches = read_batches(batch_size)

    def __iter__(self):
        return self.batches


def train(dataset):
    print("losses:", [sum(batch) for batch in dataset])


if __name__ == "__main__":
    trainer = multiprocessing.Process(target=train, args=(Dataset(batch_size=2),))
    trainer.start()
    trainer.join()
