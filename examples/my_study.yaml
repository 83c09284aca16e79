# Compare a policy of your own with built-in ones. Its path is relative to this file.
problems: {d: 15, s: [12, 6, 2], best: 0.9, gap: 0.3}
policies:
  - imed
  - sparse-imed
  - kl-ucb
  - {name: my_policy.py, c: [1.5, 4]}
horizon: 1e6
runs: 50
