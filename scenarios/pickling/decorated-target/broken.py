import functools
import multiprocessing


def isolated(function):
    @functools.wraps(function)
    def run_in_child(*args):
        child = multiprocessing.Process(target=function, args=args)
        child.start()
        child.join()

    return run_in_child


@isolated
def convert(name):
    print("converted", name)


if __name__ == "__main__":
    convert("scan.tiff")
