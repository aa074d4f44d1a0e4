-- Answers that cannot be shown independent although no exposure was found, and why.
SELECT a.deliberation, a.entry, a.participant, a.round, a.status,
       CASE WHEN a.status = 'late' THEN 'it came after the lock'
            ELSE coalesce(a.doubt, 'its deliberation cannot be judged: see the findings') END AS why,
       a.unread, a.judged
FROM answers a
JOIN chosen d ON d.id = a.deliberation
WHERE a.status IN ('unknown', 'late')
ORDER BY a.entry
