problems: {counts_file: home_runs, threshold: 0.06}
policies: [ada-imed, imed, kl-ucb, sparse-kl-ucb, thompson-lazy]
horizon: 1e6
runs: 10
seed: 0
