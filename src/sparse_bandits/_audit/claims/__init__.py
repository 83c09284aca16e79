"""The claims of the paper, each with its check. A check takes the tables that it names."""
