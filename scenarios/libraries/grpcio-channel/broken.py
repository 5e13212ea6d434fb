import multiprocessing

import service


def shout(channel, text):
    return channel.unary_unary("/Text/Shout")(text, timeout=30)


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        server, port = service.start()
        print(pool.apply(shout, (service.connect(port), b"hello")))
        server.stop(None).wait()
