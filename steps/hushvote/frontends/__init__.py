"""The denoisers: one light module each, with its settings, and their numerical work in `filters`."""
