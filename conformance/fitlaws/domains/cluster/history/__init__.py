"""`history`: events played on a fresh system, with an observation after each."""
