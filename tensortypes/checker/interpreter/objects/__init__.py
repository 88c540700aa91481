"""Functions, classes, their instances, and the modules of torch.nn."""
