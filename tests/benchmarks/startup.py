"""Help and errors on the command line, against importing scikit-learn. Each is a fresh process."""

import subprocess
import sys

from tests.benchmarks.timing import report, seconds


def process_seconds(*arguments):
    return seconds(lambda: subprocess.run([sys.executable, *arguments], capture_output=True), 3)


if __name__ == "__main__":
    baseline = process_seconds("-c", "import sklearn")
    for arguments in ("--help", "--version", "--dance", "compare dance"):
        report(
            f"amsel {arguments}", process_seconds("-m", "amsel", *arguments.split()), baseline, "under 0.25"
        )
