-- Each closed panel had three independent answers
-- A cancelled panel decided nothing, so it is not asked for them.
SELECT d.id AS deliberation, d.subject, d.outcome, count(DISTINCT a.participant) AS independent
FROM deliberations d
LEFT JOIN answers a ON a.deliberation = d.id AND a.judged AND a.status = 'independent'
WHERE d.protocol <> 'parallel-voice' AND d.closed IS NOT NULL AND d.cancelled IS NULL
GROUP BY ALL
HAVING independent < 3
ORDER BY d.id
