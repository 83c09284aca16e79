"""This package runs a policy on rewards that come from outside, as plain Python.

`agent` is the public interface and checks its arguments. `live` applies the engine's rule for
pending pulls, and `agent_file` saves and reads the state.
"""
