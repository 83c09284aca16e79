"""Each file here holds one question: its requirements, evidence, claims and figure."""
