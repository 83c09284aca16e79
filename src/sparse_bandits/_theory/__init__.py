"""Lower and upper bounds on regret. Nothing here knows of simulation."""
