"""`method=command`: any program as a method, with files in and a file of scores out."""
