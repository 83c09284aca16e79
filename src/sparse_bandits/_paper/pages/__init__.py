"""This package builds the report's pages about the paper."""
