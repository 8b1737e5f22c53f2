"""Jobs: whether they are up to date, and running those that are not."""
