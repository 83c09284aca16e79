"""What the Snakefile calls: it plans jobs, and runs one."""
