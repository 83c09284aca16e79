# This study is off by default: it downloads goodbooks, and a run takes about a minute. Add it to
# config/config.yaml, with the study goodbooks, to rank ossb on that catalogue.
ranked: true
problems: {counts_file: goodbooks, threshold: 0.7}
policies: ossb
horizon: 1e6
runs: 5
seed: 0
