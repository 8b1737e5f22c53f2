"""Applying a system to new sound: one of a run, of an export, or a ready-made recogniser with our vote."""
