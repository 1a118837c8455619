"""Makes the small test models, and records what transformers computes for them."""
