mode: none  # the config's values
