"""Part 2 of Repický's lecture (2017): Bayesian optimisation and surrogate-assisted evolution. All minimise."""
