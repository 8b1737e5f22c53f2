"""Transcripts: their formats, the rules by which words are compared, WER, and how sure a WER is."""
