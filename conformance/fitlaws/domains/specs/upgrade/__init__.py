"""`upgrade`: what one version stored, loaded by a later one."""
