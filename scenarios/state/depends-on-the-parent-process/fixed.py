import multiprocessing


def watch():
    print("looked after" if multiprocessing.parent_process().is_alive() else "orphaned")


if __name__ == "__main__":
    watcher = multiprocessing.Process(target=watch)
    watcher.start()
    watcher.join()
