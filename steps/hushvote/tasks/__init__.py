"""What units run: each task reads its inputs, calls the library and fills one output folder."""
