"""What a panel is worth: agreement, effective votes, clones, and who follows whom. See docs/analysis.md.

1. analyzing.py chooses the deliberations, and adds the truth and the stances.
2. summing.py runs the SQL in sql/, which adds up what each deliberation shows.
3. figures.py turns the sums into estimates, which bootstrap.py gives intervals. following.py and advantages.py work on
   rows instead, with the tests in pulls.py.
4. sentences.py, grids.py and pictures.py prepare what terminal.py and page.py show.

The figures describe a panel, and never change a verdict.
"""
