"""Methods that are not ours: users' code, programs and given scores."""
