"""What agent frameworks save in formats of their own, one module for each."""
