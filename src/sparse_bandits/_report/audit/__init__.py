"""The audit for readers: a figure for each role of a study, and the parts of its article."""
