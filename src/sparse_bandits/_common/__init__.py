"""This package holds the checks, safe writes and digests that all other parts use."""
