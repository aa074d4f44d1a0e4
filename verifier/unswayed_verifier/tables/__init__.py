"""The verified log as typed tables: their rows, the cache that holds them, and SQL over them."""
