"""Whether every message that someone read is explained. It looks for nobody's words. Start at explaining.py."""
