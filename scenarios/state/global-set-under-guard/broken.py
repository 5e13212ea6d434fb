import multiprocessing

MODEL = None


def load_model():
    global MODEL
    MODEL = {"cat": 0.9, "dog": 0.4}


def predict(label):
    return MODEL[label]


if __name__ == "__main__":
    load_model()
    with multiprocessing.Pool(2) as pool:
        print(pool.map(predict, ["cat", "dog"]))
