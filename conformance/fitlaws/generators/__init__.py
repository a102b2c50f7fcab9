"""Generators of valid cases, each written once against `fitlaws.choices.Source`."""
