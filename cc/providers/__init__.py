"""One file for each wire format, behind the `Provider` seam."""
