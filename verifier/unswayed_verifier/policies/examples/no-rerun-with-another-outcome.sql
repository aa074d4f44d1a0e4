-- No rerun came to another outcome
-- A rerun has the subject of an earlier panel or, if it has no subject, its question. Each is compared with the last
-- such panel that has an outcome, even if a filter leaves that one out. Numbers are compared by their value.
WITH runs AS (
    SELECT id, entry, subject, question, outcome, {'id': id, 'outcome': outcome} AS decision
    FROM all_deliberations
    WHERE outcome IS NOT NULL AND (repeats IS NOT NULL OR id IN (SELECT repeats FROM all_deliberations))
), pairs AS (
    SELECT *, CASE WHEN folded(subject) <> '' THEN lag(decision) OVER (PARTITION BY folded(subject) ORDER BY entry)
                   ELSE lag(decision) OVER (PARTITION BY folded(question) ORDER BY entry) END AS previous
    FROM runs
)
SELECT id AS deliberation, subject, outcome, previous.id AS earlier, previous.outcome AS earlier_outcome
FROM pairs
WHERE id IN (SELECT id FROM deliberations WHERE repeats IS NOT NULL)
  AND folded(outcome) <> folded(previous.outcome)
  AND coalesce(try_cast(outcome AS DOUBLE) <> try_cast(previous.outcome AS DOUBLE), true)
ORDER BY id
