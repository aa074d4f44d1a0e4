"""What a panel is worth: agreement, effective votes, followers and clones. See docs/analysis.md.

The SQL in sql/ adds up what each deliberation shows, bootstrap.py resamples those sums, and figures.py turns them into
estimates. They describe a panel, and never change a verdict.
"""
