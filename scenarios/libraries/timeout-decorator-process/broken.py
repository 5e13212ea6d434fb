from timeout_decorator import timeout


@timeout(40, use_signals=False)
def count_words(text):
    return len(text.split())


if __name__ == "__main__":
    print(count_words("one process more"))
