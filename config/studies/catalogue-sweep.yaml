# This study is off by default. To run it: sparse-bandits run catalogue-sweep --out sweep
problems: {d: [100, 300, 1000, 3000, 1e4, 3e4, 1e5], s: 50, best: 0.9, gap: 0.25}
policies: [ucb, sparse-ucb, imed]
horizon: 1e9
runs: 10
seed: 0
