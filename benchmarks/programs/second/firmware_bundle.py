import binascii
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

BOARDS = ["rev-a", "rev-b", "rev-c"]


def take_build_number(path):
    number = int(path.read_text()) + 1 if path.exists() else 1
    path.write_text(f"{number}\n")
    return number


BUILD = take_build_number(Path("BUILD_NUMBER"))


def link(board, build):
    image = f"{board}:{build}".encode().ljust(32, b"\xff")
    return board, binascii.crc32(image)


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as executor:
        for board, crc in executor.map(link, BOARDS, [BUILD] * len(BOARDS)):
            print(f"build {BUILD} {board} crc {crc:08x}")
