from sparse_bandits._studies.csv_tables import join_tables

join_tables(snakemake.input, snakemake.output.table)
