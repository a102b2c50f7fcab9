"""The laws, one file for each family. They use their own arithmetic, never the reference that they judge."""
