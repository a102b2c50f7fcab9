"""`enforce`: which of a node's tasks must go?"""
