import multiprocessing


def write_audit(path):
    with open(path, "w") as log:
        log.write("checked 3 accounts\n")


if __name__ == "__main__":
    auditor = multiprocessing.Process(target=write_audit, args=("audit.log",))
    auditor.start()
    auditor.join()
    with open("audit.log") as log:
        print(log.read())
