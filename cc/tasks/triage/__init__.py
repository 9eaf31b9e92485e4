"""`cc triage`: a verdict for each distinct failure in many logs."""
