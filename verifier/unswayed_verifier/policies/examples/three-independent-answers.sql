-- Each closed panel had three independent answers
-- A cancelled panel decided nothing, and one that is erased and past its keep_until need not show them any longer.
SELECT d.id AS deliberation, d.subject, d.outcome, count(DISTINCT a.participant) AS independent
FROM deliberations d
LEFT JOIN answers a ON a.deliberation = d.id AND a.judged AND a.status = 'independent'
WHERE d.protocol <> 'parallel-voice' AND d.closed IS NOT NULL AND d.cancelled IS NULL
  AND (d.erased AND d.keep_until <= now()) IS NOT TRUE
GROUP BY ALL
HAVING independent < 3
ORDER BY d.id
