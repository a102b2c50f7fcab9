"""How soon a search that coverage guides finds a deep fault, beside three others."""
