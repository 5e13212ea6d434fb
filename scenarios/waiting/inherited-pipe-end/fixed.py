import multiprocessing


def total(reader):
    print(sum(iter(reader.recv, None)))


if __name__ == "__main__":
    reader, writer = multiprocessing.Pipe(duplex=False)
    adder = multiprocessing.Process(target=total, args=(reader,))
    adder.start()
    for amount in (5, 7, None):
        writer.send(amount)
    writer.close()
    adder.join()
