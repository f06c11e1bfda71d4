"""Many seeds: the runner, the experiments, their summaries and the paper's claims."""
