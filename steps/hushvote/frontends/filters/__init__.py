"""The denoisers' signal processing: arrays in, arrays out."""
