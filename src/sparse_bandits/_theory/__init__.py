"""Define problems and their lower and upper bounds on regret, independently of any simulation."""
