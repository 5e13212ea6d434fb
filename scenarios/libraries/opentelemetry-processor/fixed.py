import multiprocessing

import tracing


def pack():
    tracing.make_tracer().start_span("pack").end()


if __name__ == "__main__":
    tracing.make_tracer().start_span("order").end()
    process = multiprocessing.Process(target=pack)
    process.start()
    process.join()
