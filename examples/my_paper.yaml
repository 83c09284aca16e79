# Measure what batched feedback costs a new policy and its rivals, on problems drawn from a prior.
problems: {d: 15, s: 3, good: {uniform: [0.3, 1]}, bad: 0, count: 30}
policies:
  - {name: my_policy.py, label: 'Ours, $c = 2$'}
  - ucb
  - sparse-ucb
batch: [1, 10, 100, 1000]
horizon: 1e4
runs: 2
figure:
  x: batch
  xscale: log
  colours: {'Ours, $c = 2$': '#009E73'}
  size: [3.4, 3]
