"""The audit of the paper: questions, their evidence, and a verdict for each claim."""
