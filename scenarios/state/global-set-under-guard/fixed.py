import multiprocessing

MODEL = None


def load_model():
    global MODEL
    MODEL = {"cat": 0.9, "dog": 0.4}


def predict(label):
    return MODEL[label]


if __name__ == "__main__":
    with multiprocessing.Pool(2, initializer=load_model) as pool:
        print(pool.map(predict, ["cat", "dog"]))
