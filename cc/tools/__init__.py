"""What a model can call, and the gate that every call passes."""
