"""`match`: whether an offer will do for a spec, or for two combined."""
