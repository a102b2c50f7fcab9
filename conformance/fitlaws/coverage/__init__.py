"""What of a system ran: the account of it, the suspects of a finding, and the guidance of a long search."""
