"""`python -m rmsl_cli.cli.run`, which is `rmsl-run`."""

from rmsl_cli.cli.start import run

run()
