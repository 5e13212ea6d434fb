import multiprocessing
import os
import time

if __name__ == "__main__":
    multiprocessing.Process(target=os.mkdir, args=("finished",)).start()
    while not os.path.exists("finished"):
        time.sleep(0.05)
    print("finished")
