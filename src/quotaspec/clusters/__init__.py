"""Where a cluster comes from: local binaries, k3s, or the user."""
