"""Files and streams: how they are read and written, and what the stored ones hold."""
