# Expressions.
