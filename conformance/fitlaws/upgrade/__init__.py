"""Checks that what one version stored, a later one loads with the same meaning. See docs/upgrades.md."""
