import contextlib
import multiprocessing


def total(reader):
    amounts = []
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            amounts.append(reader.recv())
    print(sum(amounts))


if __name__ == "__main__":
    reader, writer = multiprocessing.Pipe(duplex=False)
    adder = multiprocessing.Process(target=total, args=(reader,))
    adder.start()
    for amount in (5, 7):
        writer.send(amount)
    writer.close()
    adder.join()
