"""Operators, containers, and the bridge to torch's rules."""
