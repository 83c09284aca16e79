# Section 6.1: the gap varies. The paper's text states neither sigma nor the horizon;
# sigma = 1/2 is the noise of its lower bound.
problems: {d: 15, s: 7, best: 0.9, gap: [0.7, 0.25, 0.1], sigma: 0.5}
policies: [ucb, sparse-ucb]
horizon: 1e9
runs: 100
seed: 0
