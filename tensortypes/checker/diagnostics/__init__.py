"""From what the runs found to what the user is told."""
