# Frames.
