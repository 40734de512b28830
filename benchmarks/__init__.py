"""Side-by-side runs against peers. Start them with ``python -m benchmarks``."""
