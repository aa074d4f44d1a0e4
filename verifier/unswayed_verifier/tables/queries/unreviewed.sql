-- Failed and unproven deliberations that no review has signed off. `comments` are their reviews that do not count.
WITH comments AS (SELECT deliberation, count(*) AS comments FROM reviews WHERE NOT counts GROUP BY ALL)
SELECT d.id AS deliberation, d.opened,
       string_agg(g.gate, ', ' ORDER BY g.gate) FILTER (g.verdict = 'fail') AS failed_gates, d.question, d.verdict,
       string_agg(g.gate, ', ' ORDER BY g.gate) FILTER (g.verdict = 'unproven') AS unproven_gates,
       d.subject, d.outcome, coalesce(c.comments, 0) AS comments
FROM chosen d
LEFT JOIN gates g ON g.deliberation = d.id
LEFT JOIN comments c ON c.deliberation = d.id
WHERE d.verdict IN ('fail', 'unproven') AND d.signed_off IS NULL
GROUP BY ALL
ORDER BY d.opened, d.id
