import multiprocessing


def render(lock):
    with lock:
        print("rendered")


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    lock = context.Lock()
    renderer = context.Process(target=render, args=(lock,))
    renderer.start()
    renderer.join()
