"""How often `amsel suggest` gives a verdict on formulas, and how often that is right. The counts do not depend on
the machine. Numbers after the command name the first seed and the number of tables."""

import sys
from collections import Counter

from joblib import Parallel, delayed

from tests.advisor.made_up import trial

COLUMNS = ("tables", "right", "wrong", "none")


def report(title, trials):
    counts = Counter([each["outcome"] for each in trials], tables=len(trials))
    print(f"| {title} | " + " | ".join(str(counts[column]) for column in COLUMNS) + " |")


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or (0, 640))
    every = Parallel(2)(delayed(trial)(seed) for seed in range(first, first + count))
    listed = [each for each in every if each["listed"]]
    print("| Truth | " + " | ".join(COLUMNS) + " |")
    report("On the list", listed)
    report("… with a slip", [each for each in listed if each["slip"]])
    report("… with proportional noise", [each for each in listed if each["proportional"]])
    report("… with noise under 1%", [each for each in listed if each["noise"] < 0.01])
    report("… with under 16 rows", [each for each in listed if each["rows"] < 16])
    off = [each for each in every if not each["listed"]]
    report("Off the list", off)
    report("… but a special case of a rival", [each for each in off if each["held"]])
    report(
        "… and not, with noise under 1%", [each for each in off if not each["held"] and each["noise"] < 0.01]
    )
    print("Wrong:", [each["seed"] for each in listed if each["outcome"] == "wrong"])
