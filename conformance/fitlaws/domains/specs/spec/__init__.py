"""`spec`: one spec taken through a list of steps."""
