# In Theorem 3, the learner knows the threshold mu_s - epsilon.
audit: epsilon
problems:
  - {means: [1, 0.5, 0], threshold: [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45]}
  - d: 15
    s: [7, 2]
    best: 0.9
    gap: 0.3
    threshold: [0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55]
policies: sparse-ucb
horizon: 1e9
runs: 25
seed: 1
