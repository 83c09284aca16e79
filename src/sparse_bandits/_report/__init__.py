"""This package builds report pages for any study, and runs notebooks. It never simulates."""
