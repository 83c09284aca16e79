# Each entry is the stem of a file in config/studies, or the path of a study file.
studies:
  - figure3
  - figure4
