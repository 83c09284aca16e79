"""This package checks stored results: their checksums, their tables and the runs behind them."""
