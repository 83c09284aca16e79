"""Judges the paper: shards and traces become evidence tables, and those become verdicts."""
