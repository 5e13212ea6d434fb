import hashlib
import os
import random
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor, as_completed
from datetime import datetime


def upload(staging, number):
    began = time.monotonic()
    data = bytes([number]) * 4096
    time.sleep(random.uniform(0.01, 0.08))
    handle, path = tempfile.mkstemp(dir=staging, suffix=".part")
    with os.fdopen(handle, "wb") as part:
        part.write(data)
    return {
        "chunk": number,
        "md5": hashlib.md5(data).hexdigest()[:8],
        "part": os.path.basename(path),
        "pid": os.getpid(),
        "ms": round((time.monotonic() - began) * 1000),
    }


if __name__ == "__main__":
    print("upload", uuid.uuid4())
    with tempfile.TemporaryDirectory() as staging, ProcessPoolExecutor(3) as executor:
        for future in as_completed([executor.submit(upload, staging, n) for n in range(5)]):
            print(f"{datetime.now():%H:%M:%S}", *(f"{k}={v}" for k, v in future.result().items()))
        print(len(os.listdir(staging)), "parts staged")
