"""`cc verify`: the proof, for a change that anyone has made. No model is needed."""
