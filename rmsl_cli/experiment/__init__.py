"""From a config to its cells and exhibits, and through the runner to results."""
