"""The three commands; the only code that knows Hydra or argparse."""
