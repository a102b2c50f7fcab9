"""The mutants of the features that are compiled. They stand apart, as coverage must see their lines."""
