"""The state of one run: the heap, the current path, the budget and what has been recorded."""
