import multiprocessing
import os
import tempfile

if __name__ == "__main__":
    os.environ["TMPDIR"] = tempfile.mkdtemp(prefix="build-" * 20)
    tempfile.tempdir = None
    with multiprocessing.Manager() as manager:
        print(manager.list(["built"]))
