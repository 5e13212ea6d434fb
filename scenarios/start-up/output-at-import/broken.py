import multiprocessing

print("name,score", flush=True)


def export(name, score):
    print(f"{name},{score}")


if __name__ == "__main__":
    exporter = multiprocessing.Process(target=export, args=("north", 12))
    exporter.start()
    exporter.join()
