"""Released functions that rmsl itself no longer calls, kept for the programs that do."""
