"""Our own imputers: averaged mixtures, and a validated stack of learners."""
