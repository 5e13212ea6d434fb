import ctypes
import multiprocessing


class Slide:
    def __init__(self, width):
        self.width = width
        self.handle = ctypes.pointer(ctypes.c_int(width))

    def tiles(self):
        return self.handle.contents.value // 256


def count_tiles(slide):
    print("tiles:", slide.tiles())


class Augmenter:
    def __init__(self, slide):
        self.worker = multiprocessing.Process(target=count_tiles, args=(slide,))

    def run(self):
        self.worker.start()
        self.worker.join()

    def __del__(self):
        self.worker.terminate()


def main():
    Augmenter(Slide(1024)).run()


if __name__ == "__main__":
    main()
