"""Series with seasons: their equations, and the gaps that follow from them."""
