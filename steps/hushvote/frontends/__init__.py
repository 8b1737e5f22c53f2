"""The denoisers. `registry.enhance` is the one way in."""
