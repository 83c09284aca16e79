# Used on top of profiles/default. docs/cluster.md says what to adapt.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
# By default the plugin asks sacct, and waits for ever on a cluster without accounting.
slurm-status-command: squeue

# The cores of one Slurm job. Its members share them, one after another.
cores: 2
set-threads:
  simulate: 2
groups:
  simulate: simulate
  trace: trace
  tabulate: report
  bound_table: report
  measure: report
  judge: report
  claims_table: report
  diagram: report
  regret_figure: report
  audit_figure: report
  notebook: report
  index_page: report
group-components:
  simulate: 8
  trace: 8
  report: 100

# Times are in minutes, and add up within a Slurm job. A retry asks for more.
default-resources:
  mem_mb: 1000 * attempt
  runtime: 5 * attempt
  disk_mb: 1000
set-resources:
  simulate:
    mem_mb: 2000 * attempt
    runtime: 10 * attempt
  trace:
    runtime: 10 * attempt
  tabulate:
    mem_mb: 4000 * attempt
    runtime: 20 * attempt
  measure:
    mem_mb: 2000 * attempt
  regret_figure:
    mem_mb: 2000 * attempt
  index_page:
    mem_mb: 2000 * attempt
