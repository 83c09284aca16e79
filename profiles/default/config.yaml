# The default scheduler solves an integer programme, which is slow for many jobs.
scheduler: greedy
# A job's folder is named after its code and arguments, so no other trigger is needed.
rerun-triggers: mtime
rerun-incomplete: true
quiet: [reason]
keep-going: true
show-failed-logs: true
