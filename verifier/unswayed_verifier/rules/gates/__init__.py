"""The gates and the warnings of panels and structures."""
