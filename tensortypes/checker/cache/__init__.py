"""Analyses kept on the disk. Nothing here imports the interpreter, so a warm run starts quickly."""
