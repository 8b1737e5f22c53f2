"""Fusing hypotheses, and choosing which to fuse."""
