"""From a table to a study: the target and inputs, replicates and copies, log scales and slips."""
