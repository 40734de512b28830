"""Our own imputers: averaged mixtures, and a validated blend of candidates."""
