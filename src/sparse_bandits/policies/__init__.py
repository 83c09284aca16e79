"""One policy a file, found by name. Private: reach them through `sparse_bandits.policy`."""
