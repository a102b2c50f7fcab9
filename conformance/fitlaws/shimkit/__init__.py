"""What runs beside a system, in its own environment and language."""
