import multiprocessing

from faker import Faker

fake = Faker()


def invent(customers):
    customers.put((fake.name(), fake.uuid4()))


if __name__ == "__main__":
    customers = multiprocessing.SimpleQueue()
    workers = [multiprocessing.Process(target=invent, args=(customers,)) for _ in range(2)]
    for worker in workers:
        worker.start()
    print(len({customers.get() for _ in workers}), "different customers")
    for worker in workers:
        worker.join()
