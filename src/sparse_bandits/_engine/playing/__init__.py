"""This package plays the rounds of a run."""
