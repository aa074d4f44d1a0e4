-- Contaminated answers, with source and evidence. `by_design` marks those that were not meant to be blind.
WITH firsts AS (SELECT min(entry) AS entry FROM answers GROUP BY deliberation, participant)
SELECT e.deliberation, e.entry, e.participant, e.round, e.source, e.how, e.evidence,
       CASE WHEN d.reveal_order IS NOT NULL THEN e.round > 1
            WHEN d.protocol = 'observed' THEN f.entry IS NULL
            ELSE true END
       AND NOT EXISTS (SELECT 1 FROM findings x WHERE x.deliberation = e.deliberation AND x.code = 'breach'
                       AND x.participant = e.participant AND x.entry <= e.entry) AS by_design,
       a.stance, d.subject, d.outcome
FROM exposures e
JOIN chosen d ON d.id = e.deliberation
JOIN answers a ON a.entry = e.entry
LEFT JOIN firsts f ON f.entry = e.entry
ORDER BY e.entry, e.source
