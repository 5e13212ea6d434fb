"""Parse untrusted headers in a process each, and set aside those that take the parser down."""

import multiprocessing
import struct
import sys
from pathlib import Path

UPLOADS = {
    "logo": b"IMG1" + struct.pack(">HH", 64, 48),
    "notes": b"plain text",
    "banner": b"IMG1" + struct.pack(">HH", 728, 90),
}


def inspect(name, blob):
    if not blob.startswith(b"IMG1"):
        print(f"error: {name} is not an image", file=sys.stderr)
        sys.exit(3)
    width, height = struct.unpack(">HH", blob[4:8])
    print(f"{name}: {width}x{height}")


def main():
    quarantine = Path("quarantine")
    quarantine.mkdir(exist_ok=True)
    for name, blob in UPLOADS.items():
        sandbox = multiprocessing.Process(target=inspect, args=(name, blob))
        sandbox.start()
        sandbox.join()
        if sandbox.exitcode:
            (quarantine / name).write_bytes(blob)
            print(f"{name}: quarantined (status {sandbox.exitcode})", flush=True)


if __name__ == "__main__":
    main()
