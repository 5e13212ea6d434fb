import multiprocessing

from tqdm import tqdm


def unpack(name):
    return name


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        for name in tqdm(pool.imap(unpack, ["a.zip", "b.zip"]), total=2):
            print("unpacked", name)
