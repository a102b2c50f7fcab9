"""What the operations on nodes and tasks share: reading, surveying, shrinking and showing their cases."""
