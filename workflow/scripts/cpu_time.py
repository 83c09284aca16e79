from sparse_bandits._engine.loading.code import refuse_reading_in_play
from sparse_bandits._studies.csv_tables import read_table, write_table
from sparse_bandits._studies.jobs import Grid
from sparse_bandits._workflow.timing import cpu_times

refuse_reading_in_play()
grids = map(Grid.read, snakemake.input.grids)
write_table(snakemake.output.table, cpu_times(read_table(snakemake.input.standings), grids))
