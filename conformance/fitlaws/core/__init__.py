"""What every layer shares: cases, operations, laws, dialects, and the registry of them."""
