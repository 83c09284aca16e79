"""This package holds the data that the engine works on.

`run` defines a run's state, with the data structures in `ranking` and `pool` and the NumPy records
in `records`. `slots` and `rewards` declare what is fixed by the policy and the family of rewards.
"""
