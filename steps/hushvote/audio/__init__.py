"""Reading, writing, analysing and mixing sound."""
