"""What the website needs beyond nbdev and Quarto. Quarto calls it before and after rendering."""
