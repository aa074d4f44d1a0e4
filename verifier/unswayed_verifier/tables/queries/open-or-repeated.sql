-- Deliberations left open, and reruns with the runs that they repeat: by subject or, without one, by question.
WITH runs AS (
    SELECT id, entry, nullif(folded(subject), '') AS about, nullif(folded(question), '') AS asked FROM deliberations
    WHERE repeats IS NOT NULL OR id IN (SELECT repeats FROM deliberations)
), matters AS (
    -- A run without a subject belongs with the last one before it that had its question and a subject.
    SELECT id, entry, coalesce('subject ' || coalesce(about, last(about IGNORE NULLS) OVER earlier),
                               'question ' || asked) AS matter
    FROM runs WINDOW earlier AS (PARTITION BY asked ORDER BY entry)
), counted AS (
    SELECT id, count(*) OVER same AS times_asked, arg_min(id, entry) OVER same AS first_asked_in
    FROM matters WINDOW same AS (PARTITION BY matter)
)
SELECT d.id AS deliberation, d.opened, d.closed IS NULL AS left_open, coalesce(c.times_asked, 1) AS times_asked,
       coalesce(c.first_asked_in, d.id) AS first_asked_in, d.verdict, d.question, d.subject, d.outcome, d.repeats
FROM chosen d LEFT JOIN counted c USING (id)
WHERE d.closed IS NULL OR c.id IS NOT NULL
ORDER BY d.entry
