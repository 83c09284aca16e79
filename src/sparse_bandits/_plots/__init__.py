"""This package draws figures and sets tables for any study."""
