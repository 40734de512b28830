"""What every method builds on: input checks, the table layer, threads and evaluation."""
