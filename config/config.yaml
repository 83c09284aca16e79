# Each entry is the stem of a file in config/studies, or the path of a study file.
studies:
  - figure3
  - figure4
  # The audit of the paper's claims.
  - asymptotics
  - anatomy
  - regimes
  - scaling
  - minimax
  - sensitivity
  - epsilon
  - faint-arm
  - additive
  # Other policies, and a wrong s.
  - leaderboard
  - wrong-s
  # 1,500 arms. catalogue-sweep goes on to 100,000, and is left out here.
  - catalogue
  # Real catalogues. goodbooks is left out, because it needs a download.
  - hall-of-fame
  - home-runs
  - batches
  # More runs, so that the leaderboard shows rare bad ones. catalogue-tails and goodbooks-ossb also
  # add to it, but are costly and need the download.
  - panel-tails
