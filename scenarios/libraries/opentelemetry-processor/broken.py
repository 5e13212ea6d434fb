import multiprocessing

import tracing

tracer = tracing.make_tracer()


def pack():
    tracer.start_span("pack").end()


if __name__ == "__main__":
    tracer.start_span("order").end()
    process = multiprocessing.Process(target=pack)
    process.start()
    process.join()
