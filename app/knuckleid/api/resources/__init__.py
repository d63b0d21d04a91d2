"""What a server process holds for its requests: threads, memory, decoders and counts."""
