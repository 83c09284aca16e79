"""Plays a policy against a problem. docs/engine.md explains the method."""
