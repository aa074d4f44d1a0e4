"""What is sealed, and what an erasure takes. It shares no code with the rules, so that tuning them changes neither."""
