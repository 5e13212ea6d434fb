import csv
from multiprocessing import Process

journal = open("movements.csv", "a", newline="")
rows = csv.writer(journal)

DELIVERIES = {"bolts": 400, "hinges": 60}
SALES = {"bolts": [25, 10], "hinges": [4]}


def book_sales(item):
    rows.writerows((item, -quantity) for quantity in SALES[item])
    journal.flush()


def main():
    rows.writerows(DELIVERIES.items())
    for item in SALES:
        clerk = Process(target=book_sales, args=(item,))
        clerk.start()
        clerk.join()
    journal.close()
    print("journal updated for", len(SALES), "items")


if __name__ == "__main__":
    main()
