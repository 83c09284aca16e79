"""This package runs a policy on rewards from outside, and saves it to a file."""
