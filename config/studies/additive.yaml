# This study audits runs of the study `catalogue`, and shares its shards.
audit: additive
problems: {means_file: catalogue.csv}
policies: [ucb, sparse-ucb]
horizon: 1e9
runs: 20
seed: 0
