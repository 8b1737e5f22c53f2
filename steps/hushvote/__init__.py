"""Hush the noise several ways, then let the recognisers vote. The public functions are in `hushvote.api`."""
