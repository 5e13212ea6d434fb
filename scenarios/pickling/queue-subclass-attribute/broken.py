import multiprocessing
import multiprocessing.queues


class Channel(multiprocessing.queues.Queue):
    def __init__(self, topic):
        super().__init__(ctx=multiprocessing.get_context())
        self.topic = topic


def announce(channel):
    print("listening on", channel.topic)


if __name__ == "__main__":
    news = Channel("news")
    listener = multiprocessing.Process(target=announce, args=(news,))
    listener.start()
    listener.join()
