"""Hypotheses: their files, their fusion, their scores and the choice among them."""
