"""The replication article: Python gathers its numbers, and Typst sets the files of text/."""
