import multiprocessing


def write_audit(log):
    with log:
        log.write("checked 3 accounts\n")


if __name__ == "__main__":
    with open("audit.log", "w") as log:
        auditor = multiprocessing.Process(target=write_audit, args=(log,))
        auditor.start()
        auditor.join()
    with open("audit.log") as log:
        print(log.read())
