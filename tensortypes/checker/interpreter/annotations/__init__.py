"""Reading annotations, enforcing them and trusting them."""
