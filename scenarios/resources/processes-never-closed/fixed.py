import multiprocessing
import resource

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (28, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    finished = []
    for number in range(12):
        job = multiprocessing.Process(target=abs, args=(number,))
        job.start()
        job.join()
        finished.append(job.exitcode)
        job.close()
    print(len(finished), "jobs done")
