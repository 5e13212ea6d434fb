import multiprocessing
import multiprocessing.queues


class Channel(multiprocessing.queues.Queue):
    def __init__(self, topic):
        super().__init__(ctx=multiprocessing.get_context())
        self.topic = topic

    def __getstate__(self):
        return super().__getstate__(), self.topic

    def __setstate__(self, state):
        super().__setstate__(state[0])
        self.topic = state[1]


def announce(channel):
    print("listening on", channel.topic)


if __name__ == "__main__":
    news = Channel("news")
    listener = multiprocessing.Process(target=announce, args=(news,))
    listener.start()
    listener.join()
