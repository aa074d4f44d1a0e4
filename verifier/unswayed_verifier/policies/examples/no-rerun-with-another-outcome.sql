-- No rerun came to another outcome
-- Each decision is compared with the last one before it on that subject, even if a filter leaves that one out.
WITH decisions AS (
    SELECT id, subject, outcome, lag(id) OVER same AS earlier, lag(outcome) OVER same AS earlier_outcome
    FROM all_deliberations
    WHERE subject IS NOT NULL AND outcome IS NOT NULL
    WINDOW same AS (PARTITION BY folded(subject) ORDER BY entry)
)
SELECT id AS deliberation, subject, outcome, earlier, earlier_outcome
FROM decisions
WHERE outcome <> earlier_outcome AND folded(outcome) <> folded(earlier_outcome) AND id IN (SELECT id FROM deliberations)
ORDER BY id
