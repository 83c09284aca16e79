# Section 6.2: the number of good arms varies.
problems: {d: 15, s: [12, 6, 2], best: 0.9, gap: 0.3, sigma: 0.5}
policies: [ucb, sparse-ucb]
horizon: 1e9
runs: 100
seed: 0
