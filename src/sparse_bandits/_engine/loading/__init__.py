"""This package turns a name or a file into a checked policy definition."""
