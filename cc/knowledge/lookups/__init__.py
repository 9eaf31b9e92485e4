"""Facts about this machine that a message leaves out. Each look-up only reads, and runs nothing that a log names."""
