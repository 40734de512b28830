"""Code that the experiment notebooks and the benchmarks share. It is not shipped."""
