"""Signs that are worth a look. None is evidence, and none changes a verdict."""
