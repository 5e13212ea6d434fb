"""Ways to provide an environment. `Session` is what the rest of spawnlab uses."""
