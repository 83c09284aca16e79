"""This package holds the state of a run and its data structures."""
