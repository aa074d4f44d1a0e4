"""Putting verified deliberations to the rules, one at a time or many on every core."""
