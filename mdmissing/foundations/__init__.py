"""What every method builds on: input checks, threads and neighbours."""
