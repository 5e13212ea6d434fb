import multiprocessing


def show_progress(reader):
    print(reader.recv())


if __name__ == "__main__":
    reader, writer = multiprocessing.Pipe(duplex=False)
    display = multiprocessing.Process(target=show_progress, args=(reader,))
    display.start()
    writer.send("half way")
    display.join()
    reader.close()
    writer.send("done")
