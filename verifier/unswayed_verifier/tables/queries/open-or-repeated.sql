-- Deliberations left open, and subjects decided more than once, at any time. Without a subject, the question counts.
WITH asked AS (
    SELECT id, coalesce('subject ' || nullif(SUBJECT_GIST, ''),
                        'question ' || nullif(regexp_replace(lower(question), '\s', '', 'g'), '')) AS gist
    FROM deliberations WHERE continues IS NULL AND gist IS NOT NULL
), counted AS (
    SELECT a.id, count(*) OVER same AS times_asked, first(a.id) OVER (same ORDER BY d.entry) AS first_asked_in
    FROM asked a JOIN deliberations d USING (id)
    WINDOW same AS (PARTITION BY gist)
)
SELECT d.id AS deliberation, d.opened, d.closed IS NULL AS left_open, coalesce(c.times_asked, 1) AS times_asked,
       c.first_asked_in, d.verdict, d.question, d.subject, d.outcome
FROM chosen d LEFT JOIN counted c USING (id)
WHERE d.closed IS NULL OR c.times_asked > 1
ORDER BY d.entry
