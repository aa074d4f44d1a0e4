-- Pass rate by month, label and model. Pending deliberations are counted, but stay out of the rate.
WITH models AS (
    SELECT deliberation, model FROM answers UNION SELECT deliberation, model FROM candidates
), labelled AS (
    SELECT verdict, unnest(map_entries(labels)) AS label FROM chosen
), grouped AS (
    SELECT 'month' AS dimension, strftime(opened, '%Y-%m') AS value, verdict FROM chosen
    UNION ALL SELECT 'label', label.key || '=' || label.value, verdict FROM labelled
    UNION ALL SELECT 'model', m.model, d.verdict FROM chosen d JOIN models m ON m.deliberation = d.id
              WHERE m.model IS NOT NULL
)
SELECT dimension, value, count(*) AS deliberations,
       count(*) FILTER (verdict = 'pass') AS passed, count(*) FILTER (verdict = 'fail') AS failed,
       count(*) FILTER (verdict = 'unproven') AS unproven, count(*) FILTER (verdict = 'pending') AS pending,
       round(passed / nullif(deliberations - pending, 0), 3) AS pass_rate
FROM grouped
GROUP BY dimension, value
ORDER BY list_position(['month', 'label', 'model'], dimension), value
