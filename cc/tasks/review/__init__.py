"""`cc review`: find faults in a change, and check each against the real file."""
