"""This package audits single claims, with no workflow run before, and tests their stability."""
