import multiprocessing


def count_children():
    return len(multiprocessing.active_children())


def idle(done):
    done.wait()


if __name__ == "__main__":
    done = multiprocessing.Event()
    worker = multiprocessing.Process(target=idle, args=(done,))
    worker.start()
    running = count_children()
    done.set()
    worker.join()
    assert running == 1, f"{running} workers"
