import multiprocessing


def build_report(out):
    out.put("line\n" * 200000)


if __name__ == "__main__":
    out = multiprocessing.Queue()
    builder = multiprocessing.Process(target=build_report, args=(out,))
    builder.start()
    builder.join()
    print(len(out.get()))
