-- Who changed stance, and towards whom: those whom they had seen, and whose latest stance by then was the new one.
WITH stated AS (
    SELECT deliberation, entry, participant, round, stance, saw, gist FROM stanced
), moves AS (
    SELECT *, lag(stance) OVER own AS was, lag(gist) OVER own AS old_gist, lead(entry) OVER own AS next_entry,
           lead(round) OVER own AS next_round
    FROM stated
    WINDOW own AS (PARTITION BY deliberation, participant ORDER BY entry)
)
SELECT m.deliberation, m.entry, m.participant, m.round, m.was AS stance_before, m.stance AS stance_after,
       coalesce(list(DISTINCT h.participant ORDER BY h.participant) FILTER (h.entry IS NOT NULL), []) AS towards
FROM moves m
-- Where a round's answers are given in parallel, it is the round before that was seen.
LEFT JOIN (FROM moves JOIN (SELECT id AS deliberation, protocol FROM chosen) USING (deliberation)) h
     ON h.deliberation = m.deliberation AND h.gist = m.gist AND h.entry < m.entry
     AND list_contains(m.saw, h.participant)
     AND CASE WHEN h.protocol IN ('chain', 'debate', 'graph', 'custom') THEN coalesce(h.next_entry > m.entry, true)
              ELSE h.round < m.round AND coalesce(h.next_round >= m.round, true) END
WHERE m.gist <> m.old_gist
GROUP BY ALL
ORDER BY m.entry
