-- Unread text, commonest first: each passage with a count, and where it first stands. `unswayed approve` settles it.
-- Passages that differ only in words with a digit, such as times and ids, count as one.
SELECT arg_min(f.passage, f.entry) AS passage, count(DISTINCT f.deliberation) AS deliberations,
       coalesce(list(DISTINCT f.participant ORDER BY f.participant) FILTER (f.participant IS NOT NULL), [])
           AS participants,
       arg_min(f.deliberation, f.entry) AS deliberation, min(f.entry) AS entry,
       first(f.message ORDER BY f.entry, f.message) AS finding
FROM findings f
JOIN chosen d ON d.id = f.deliberation
WHERE f.code = 'unread'
GROUP BY regexp_replace(f.passage, WORD_WITH_A_DIGIT, '0', 'g')
ORDER BY deliberations DESC, min(f.entry), 1
