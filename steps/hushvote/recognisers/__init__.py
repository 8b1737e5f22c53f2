"""Recognisers: from sound to words with times and confidences."""
