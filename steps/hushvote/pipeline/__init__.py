"""One module per stage, which lists its units. Planning is light: nothing here imports numpy at the top."""
