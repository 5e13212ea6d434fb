import functools
import multiprocessing


def isolated(function):
    @functools.wraps(function)
    def run_in_child(*args):
        child = multiprocessing.Process(target=function, args=args)
        child.start()
        child.join()

    return run_in_child


def convert(name):
    print("converted", name)


convert_isolated = isolated(convert)

if __name__ == "__main__":
    convert_isolated("scan.tiff")
