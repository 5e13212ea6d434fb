import difflib
import time
from multiprocessing import Process
from pathlib import Path

BUDGET = 0.6


def mount_dictionary():
    time.sleep(1.2)
    return ["receive", "separate", "necessary", "rhythm"]


WORDS = mount_dictionary()


def suggest(draft):
    typos = [word for word in draft.read_text().split() if word not in WORDS]
    hints = [f"{word}: {difflib.get_close_matches(word, WORDS, n=1)}\n" for word in typos]
    draft.with_suffix(".hints").write_text("".join(hints))


def save(draft, text):
    draft.write_text(text)
    checker = Process(target=suggest, args=(draft,), daemon=True)
    checker.start()
    checker.join(BUDGET)


if __name__ == "__main__":
    save(Path("letter.txt"), "recieve seperate rhythm\n")
    print("letter.txt saved")
