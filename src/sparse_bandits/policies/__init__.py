"""Each file here defines one policy, which `sparse_bandits.policy` finds by the file's name."""
