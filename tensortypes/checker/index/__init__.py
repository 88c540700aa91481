"""Finding and parsing source files, and what their syntax trees say. Nothing is ever imported."""
