import multiprocessing

from tqdm import tqdm


def unpack(names, bar):
    for name in names:
        print("unpacked", name)
        bar.update()


if __name__ == "__main__":
    with tqdm(total=2) as bar:
        process = multiprocessing.Process(target=unpack, args=(["a.zip", "b.zip"], bar))
        process.start()
        process.join()
