# The default scheduler solves an integer program, which is slow for many jobs.
scheduler: greedy
# The trigger `code` compares dates, so each rule has a digest of its code as a parameter instead.
rerun-triggers: [mtime, params, input]
rerun-incomplete: true
# Every file is written atomically, so a failed job's earlier output is worth keeping.
keep-incomplete: true
# A rule's `run:` only forks its script, so it needs no second Snakemake.
force-use-threads: true
quiet: [reason]
keep-going: true
show-failed-logs: true
# Share everything but the source cache, which would need a writable home folder.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
