"""Limits that the options, the presets and the API share."""

SNRS = (-60, 100)  # dB
