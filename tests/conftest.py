import scipy.linalg  # noqa: F401 (it brings a BLAS of its own)
from threadpoolctl import threadpool_limits

# The matrices are small, and the tests run in parallel processes. The limit holds from before they are collected:
# collecting caches some truths, whose last digits depend on the number of threads.
threadpool_limits(1)
