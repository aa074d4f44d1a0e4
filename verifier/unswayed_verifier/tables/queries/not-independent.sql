-- Answers that cannot be shown independent although no exposure was found, and why.
SELECT a.deliberation, a.entry, a.participant, a.round, a.status,
       coalesce(a.doubt, 'it came after the lock') AS why
FROM answers a
JOIN chosen d ON d.id = a.deliberation
WHERE a.status IN ('unknown', 'late')
ORDER BY a.entry
