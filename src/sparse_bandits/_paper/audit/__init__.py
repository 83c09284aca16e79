"""Test each claim of the paper against evidence, and compute a verdict for it."""
