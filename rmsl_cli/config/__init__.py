"""Hydra and settings: from config files and overrides to checked configs.

`compose.composed_run.compose_run` turns a command line into one `Config` for each point of its
sweep. `settings` declares the run's own keys. Planning the cells is left to `rmsl_cli.experiment`.
"""
