# Moves.
