"""One module for each stage, with its jobs. Planning is light: numerical code is imported lazily."""
