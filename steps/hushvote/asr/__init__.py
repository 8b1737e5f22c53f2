"""Speech recognition; the only code that calls Kaldi."""
