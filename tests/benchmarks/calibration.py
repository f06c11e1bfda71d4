"""The inputs question on truths that are no Gaussian process. The counts do not depend on the machine."""

from threadpoolctl import threadpool_limits

from tests.advisor.truths import TRUTHS, trials

if __name__ == "__main__":
    threadpool_limits(1)
    for truth in TRUTHS:
        print(f"{truth}, of 200 tables:", trials(truth, range(200)))
