import multiprocessing
import threading


class Job:
    def __init__(self, name):
        self.name = name
        self.finished = threading.Event()


def run_next(jobs):
    print("running", jobs.get().name)


if __name__ == "__main__":
    jobs = multiprocessing.Queue()
    runner = multiprocessing.Process(target=run_next, args=(jobs,))
    runner.start()
    jobs.put(Job("backup"))
    runner.join()
