"""Reports. `record` makes the JSON report, and every other form is drawn from that data."""
