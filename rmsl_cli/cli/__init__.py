"""The three commands; the only code that knows argparse."""
