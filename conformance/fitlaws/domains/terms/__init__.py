"""`parse_resources`: a node's resources from `kind=value` terms."""
