"""Corpora, lexicons and noise collections, as people have them on disk."""
