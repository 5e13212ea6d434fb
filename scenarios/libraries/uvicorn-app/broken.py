import multiprocessing

import loopback
import shop
import uvicorn

if __name__ == "__main__":
    port = loopback.free_port()
    options = {"host": loopback.HOST, "port": port, "log_level": "warning"}
    server = multiprocessing.Process(target=uvicorn.run, args=(shop.app,), kwargs=options)
    server.start()
    print(loopback.get(port, server.is_alive))
    server.terminate()
    server.join()
