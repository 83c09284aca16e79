# Run the six panels at both of the paper's noise levels, with its bonus and two smaller ones.
audit: sensitivity
problems:
  - {d: 15, s: 7, best: 0.9, gap: [0.7, 0.25, 0.1], sigma: [0.5, 1]}
  - {d: 15, s: [12, 6, 2], best: 0.9, gap: 0.3, sigma: [0.5, 1]}
policies: {name: [ucb, sparse-ucb], c: [4, 2, 0.5]}
horizon: 1e9
runs: 100
seed: 1
