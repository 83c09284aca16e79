problems:
  - {d: 4, s: 2, best: 0.9, gap: 0.25, sigma: 0.5}
  - {means_file: arms.csv, threshold: 0.1}
policies: [ucb, {name: sparse-ucb, c: 0.5, s: 2, horizon: 1e9, label: "=eager"}]
horizon: 100
runs: 3
seed: 5
max_decisions: 1e7
