import multiprocessing

import storage


def share(client, key):
    link = client.generate_presigned_url("get_object", {"Bucket": "reports", "Key": key})
    print(link.partition("?")[0])


if __name__ == "__main__":
    process = multiprocessing.Process(target=share, args=(storage.connect(), "may.csv"))
    process.start()
    process.join()
