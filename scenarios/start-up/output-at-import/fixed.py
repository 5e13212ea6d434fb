import multiprocessing


def export(name, score):
    print(f"{name},{score}")


if __name__ == "__main__":
    print("name,score", flush=True)
    exporter = multiprocessing.Process(target=export, args=("north", 12))
    exporter.start()
    exporter.join()
