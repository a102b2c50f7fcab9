"""What the generator and the laws of `quantity` share. See docs/quantities.md."""
