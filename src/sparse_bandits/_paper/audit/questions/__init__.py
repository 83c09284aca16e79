"""One question a file, found by its stem: its study's needs, evidence, claims and figure."""
