import multiprocessing


def download():
    print("downloaded")


def unpack():
    downloader.join()
    print("unpacked")


if __name__ == "__main__":
    downloader = multiprocessing.Process(target=download)
    downloader.start()
    unpacker = multiprocessing.Process(target=unpack)
    unpacker.start()
    unpacker.join()
