"""This package takes study files to cells, jobs, shards and tables."""
