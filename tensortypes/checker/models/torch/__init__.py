"""The parts of torch that need the interpreter, and not just a rule."""
