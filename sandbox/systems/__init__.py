"""What is simulated. No system imports another."""
