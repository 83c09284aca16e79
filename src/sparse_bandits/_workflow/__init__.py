"""Support for the Snakefile, its scripts and the `run` command."""

import gc

# At the default, collecting garbage takes a fifth of the time of the imports and of a short job.
gc.set_threshold(50_000)
