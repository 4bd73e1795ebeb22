"""Runs a command, then prints its wall-clock seconds and its peak resident bytes."""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    print(seconds, unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, sep="\t")
