"""A peer's words in a prompt. It only has to be right when it speaks: finding nothing earns no pass."""
