"""What every call needs, whoever makes it: the binder, the memo and the registry of models."""
