-- Failures that nobody has reviewed. A review from before a gate first failed does not count for it.
WITH failures AS (
    SELECT deliberation, rule, min(entry) AS entry FROM findings WHERE severity = 'fail' GROUP BY ALL
)
SELECT d.id AS deliberation, d.opened, string_agg(f.rule, ', ' ORDER BY f.rule) AS failed_gates, d.question
FROM chosen d
JOIN failures f ON f.deliberation = d.id
WHERE NOT EXISTS (SELECT 1 FROM reviews r WHERE r.deliberation = d.id AND r.entry > f.entry)
GROUP BY ALL
ORDER BY d.opened, d.id
