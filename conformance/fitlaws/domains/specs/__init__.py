"""The neutral spec as plain data: its shape, dialect, meaning and spellings. See docs/specs.md.

Generators and laws share these modules. None calls the reference, which the laws must be able to fail.
"""
