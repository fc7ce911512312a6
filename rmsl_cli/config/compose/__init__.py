"""Having Hydra compose the config files and the overrides."""
