"""From downloads and array files to datasets; one module for each kind of source."""
