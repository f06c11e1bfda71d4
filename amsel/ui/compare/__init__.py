"""The parts of "Compare strategies"."""
