"""The program at a door, from a camera to a lock. It knows the client and nothing else."""
