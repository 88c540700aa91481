"""Names, and the state of imported modules."""
