from timeout_decorator import timeout


def count_words(text):
    return len(text.split())


count_words_in_time = timeout(40, use_signals=False)(count_words)

if __name__ == "__main__":
    print(count_words_in_time("one process more"))
