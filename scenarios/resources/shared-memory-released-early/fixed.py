import multiprocessing
from multiprocessing.shared_memory import SharedMemory


def read_frame(name, go):
    go.wait()
    frame = SharedMemory(name)
    print(bytes(frame.buf[:5]))
    frame.close()


if __name__ == "__main__":
    frame = SharedMemory(create=True, size=5)
    frame.buf[:5] = b"pixel"
    go = multiprocessing.Event()
    reader = multiprocessing.Process(target=read_frame, args=(frame.name, go))
    reader.start()
    go.set()
    reader.join()
    frame.close()
    frame.unlink()
