"""Generated programs, run on real torch and through the checker."""
