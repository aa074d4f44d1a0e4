"""What a panel is worth: agreement, effective votes, clones, and who follows whom. See docs/analysis.md.

The SQL in sql/ adds up what each deliberation shows, bootstrap.py resamples those sums, and figures.py turns them into
estimates. following.py and advantages.py work on rows instead, with the tests in pulls.py. The figures describe a
panel, and never change a verdict.
"""
