"""From probes and a gallery to scores and a decision."""
