"""Where runs start: scripts, annotated signatures, and whatever no caller reaches."""
