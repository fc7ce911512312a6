"""What each column of a table, and each variable of an array file, is taken to be.

`role_words.py` lists every word that gives a role. `decide.py` decides the roles of columns, and
`of_variables.py` those of variables.
"""
