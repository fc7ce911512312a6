"""What each column of a table is taken to be.

`role_words.py` lists every word that gives a role, and `decide.py` decides the roles of columns.
The variables of an array file get theirs in `arrays/guessing/variable_roles.py`.
"""
