# Joins.
