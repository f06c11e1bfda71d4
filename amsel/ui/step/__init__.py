"""The parts of "Step through"."""
