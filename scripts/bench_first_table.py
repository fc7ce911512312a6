"""The first tutorial, timed: a fresh clone, two commands, and Table II on a sample of MIRFLICKR.

The environment and the features' cache start empty. pip's and the hub's caches are the machine's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchlib import hardware_line, verdict
from commands import CHECKOUT

TARGET_MINUTES = 30


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path, help="a folder with MIRFLICKR's two zip archives")
    parser.add_argument("--photos", type=int, default=3500)
    parser.add_argument("--unverified", action="store_true", help="they are not the official ones")
    args = parser.parse_args()
    options = f"--photos {args.photos} --yes"
    if args.unverified:
        options += " --unverified"
    commands = [["get", "DATASET=mirflickr", f"ARGS={options}"], ["table2", "DATASET=mirflickr"]]
    print(hardware_line())

    minutes = 0.0
    with tempfile.TemporaryDirectory() as name:
        clone = Path(name, "rmsl")
        subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
        places = {"RMSL_MIRROR": str(args.mirror.resolve()), "RMSL_CACHE": f"{name}/cache"}
        inherited = os.environ.keys() - {"PYTHONPATH", "RMSL_DATA", "RMSL_STORE"}
        environment = {key: os.environ[key] for key in inherited} | places
        for words in commands:
            start = time.perf_counter()
            subprocess.run(["make", *words], cwd=clone, env=environment, check=True)
            minutes += (taken := (time.perf_counter() - start) / 60)
            print(f"make {words[0]}: {taken:.1f} minutes", flush=True)
    claim = f"{minutes:.1f} minutes in all, under {TARGET_MINUTES}"
    return 0 if verdict(claim, minutes < TARGET_MINUTES) else 1


if __name__ == "__main__":
    sys.exit(main())
