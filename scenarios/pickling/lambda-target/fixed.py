import multiprocessing


def notify(channel, text):
    print(channel, text)


if __name__ == "__main__":
    sender = multiprocessing.Process(target=notify, args=("#builds", "all green"))
    sender.start()
    sender.join()
