"""The tables that verdicts rest on: a module for each role of a study, and one for theory."""
