-- Each case that should be there has a deliberation
-- The table `cases` is the file cases.csv in this folder. Fill it from the system that the cases came from.
SELECT subject, 'no deliberation has this subject' AS problem
FROM cases c
ANTI JOIN deliberations d ON folded(d.subject) = folded(c.subject)
UNION ALL
SELECT NULL, 'cases.csv lists no case' WHERE NOT EXISTS (FROM cases)
ORDER BY subject
