import multiprocessing


def download():
    print("downloaded")


def unpack():
    print("unpacked")


if __name__ == "__main__":
    downloader = multiprocessing.Process(target=download)
    downloader.start()
    downloader.join()
    unpacker = multiprocessing.Process(target=unpack)
    unpacker.start()
    unpacker.join()
