"""Hide known cells, and compare imputers on them."""
