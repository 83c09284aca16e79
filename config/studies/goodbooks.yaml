# The arms are the shares of five-star ratings of 10,000 books. The threshold is our choice.
# The data are from Zygmunt Zając's goodbooks-10k (CC BY-SA 4.0). This study is off by default,
# because they are downloaded on first use.
ranked: true
problems: {counts_file: goodbooks, threshold: 0.7}
policies:
  - name: [imed, ada-imed, sparse-ada-imed, sparse-imed, thompson-lazy, eb-thompson]
  - name: [moss, kl-ucb, sparse-kl-ucb, ucb, sparse-ucb]
horizon: 1e6
runs: 10
seed: 0
