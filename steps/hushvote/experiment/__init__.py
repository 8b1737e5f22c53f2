"""The options, and the values that an experiment is made of. Nothing here imports a numerical library."""
