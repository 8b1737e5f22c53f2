"""The recogniser that the recipe trains; the only code that calls Kaldi."""
