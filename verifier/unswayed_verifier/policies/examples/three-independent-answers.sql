-- Each closed panel had three independent answers
-- A cancelled panel decided nothing, and one that is erased and past its keep_until need not show them any longer.
WITH counted AS (
    SELECT deliberation AS id, count(DISTINCT participant) AS panellists
    FROM answers WHERE judged AND status = 'independent' GROUP BY deliberation
)
SELECT id AS deliberation, subject, outcome, coalesce(panellists, 0) AS independent
FROM deliberations LEFT JOIN counted USING (id)
WHERE independent < 3 AND protocol <> 'parallel-voice' AND closed IS NOT NULL AND cancelled IS NULL
  AND (erased AND keep_until <= now()) IS NOT TRUE
ORDER BY id
