"""Gaussian processes: exact regression, expectation propagation, draws and variance reduction."""
