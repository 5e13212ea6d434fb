"""Compress tracks, reporting on a progress descriptor in the manner of gpg's --status-fd."""

import contextlib
import fcntl
import os
import zlib
from multiprocessing import Process


def open_progress(path):
    low = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o644)
    try:
        return fcntl.fcntl(low, fcntl.F_DUPFD, 64)
    finally:
        os.close(low)


def encode(track, progress_fd):
    with open(f"{track}.z", "wb") as out:
        out.write(zlib.compress(track.encode() * 500))
    with contextlib.suppress(OSError):
        os.write(progress_fd, f"DONE {track}\n".encode())


def main():
    progress_fd = open_progress("progress.txt")
    os.write(progress_fd, b"BEGIN\n")
    for track in ("intro", "theme", "finale"):
        worker = Process(target=encode, args=(track, progress_fd))
        worker.start()
        worker.join()
    os.write(progress_fd, b"END\n")
    os.close(progress_fd)
    print("album encoded")


if __name__ == "__main__":
    main()
