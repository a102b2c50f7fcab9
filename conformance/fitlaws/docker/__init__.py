"""Turns `docker inspect` output into a case. `inspect` reads the objects, and `convert` arranges them."""
