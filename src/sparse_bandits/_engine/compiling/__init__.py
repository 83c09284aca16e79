"""This package binds the engine to a policy and a reward family, and compiles it."""
