"""The parts of the lecture's pages and of the Method page."""
