import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """The matrices are small, and the tests run in parallel processes."""
    import scipy.linalg  # noqa: F401

    with threadpool_limits(1):
        yield
