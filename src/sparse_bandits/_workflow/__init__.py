"""Support for the Snakefile, its scripts and the `run` command."""
