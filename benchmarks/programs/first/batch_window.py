import multiprocessing as mp
import threading

WINDOW_SECONDS = 2.0


def courier(name, gate, parcels, delivered):
    gate.wait()
    for parcel in iter(parcels.get, None):
        delivered.put((parcel, name))


def main():
    gate, parcels, delivered = mp.Event(), mp.Queue(), mp.Queue()
    couriers = [mp.Process(target=courier, args=(n, gate, parcels, delivered)) for n in ("van", "bike")]
    for process in couriers:
        process.start()
    orders = [f"P{number:03}" for number in range(1, 7)]
    for parcel in [*orders, None, None]:
        parcels.put(parcel)
    threading.Timer(WINDOW_SECONDS, gate.set).start()
    done = dict(delivered.get() for _ in orders)
    for process in couriers:
        process.join()
    print("delivered", *sorted(done))


if __name__ == "__main__":
    main()
