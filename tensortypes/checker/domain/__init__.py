"""The abstract values, the conditions under which they hold, and how they are joined."""
