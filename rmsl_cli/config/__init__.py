"""From Hydra configs and overrides to cells, and to the exhibits that will show them.

There are two steps. `composed_run.compose_run` turns a command line into one checked `Config` for
each point of its sweep. `sweep.plan` turns those into layouts: the tables and figures, with the
cells behind each entry. `run_files` goes the other way, from configs to the files that repeat them.
"""
