# The paper's open question: the policy is told an s from 3 too few up to d, which says nothing.
audit: wrong-s
problems:
  - {d: 15, s: 7, best: 0.9, gap: 0.25}
  - {d: 15, s: 7, best: 0.9, gap: 0.7}
policies:
  - imed
  - ucb
  - {name: [sparse-ucb, sparse-imed], s: [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
horizon: 1e5
runs: 100
seed: 1
