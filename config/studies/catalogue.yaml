# The catalogue of the paper's introduction: 1,500 items, of which 50 are good. It gives no means.
# Ours are 0.3 + 0.6 / sqrt(k) for the k-th good item, and evenly spaced from 0 to -0.3 for the rest.
problems: {means_file: catalogue.csv}
policies: [ucb, sparse-ucb, imed, sparse-imed]
horizon: 1e9
runs: 20
seed: 0
