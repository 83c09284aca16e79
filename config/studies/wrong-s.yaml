# The paper asks what happens if s is unknown. Here the policy is given an s from 1 up to d;
# s = d carries no information.
audit: wrong-s
problems:
  - {d: 15, s: 7, best: 0.9, gap: 0.25}
  - {d: 15, s: 7, best: 0.9, gap: 0.7}
  - {d: 15, s: 2, best: 0.9, gap: 0.3}
policies:
  - name: [imed, ada-imed, ucb]
  - {name: [sparse-imed, sparse-ada-imed, sparse-ucb], s: [1, 2, 3, 4, 5, 6, 7, 8, 10, 15]}
horizon: 1e5
runs: 100
seed: 1
