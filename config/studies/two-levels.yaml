# These are the smaller problems of catalogue-sweep, whose shards this study shares.
audit: two-levels
problems: {d: [100, 300, 1000, 3000], s: 50, best: 0.9, gap: 0.25}
policies: [ucb, sparse-ucb]
horizon: 1e9
runs: 10
seed: 0
