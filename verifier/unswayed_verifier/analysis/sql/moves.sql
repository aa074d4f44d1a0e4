-- Each member's stance in each round, and whom they had seen by then. A stance is its number in a panel that gives
-- numbers, and otherwise its code. NaN is none.
SELECT panel, question, seat, round, coalesce(sight, 0) AS sight,
       coalesce(if(numeric, number, stance), 'NaN') AS stance,
       coalesce(if(numeric, true_number, truth), 'NaN') AS truth
FROM turns
JOIN asked USING (question)
LEFT JOIN numbers ON code = stance
WHERE last_round > 1 AND NOT $pooled AND panel IN (SELECT panel FROM panels WHERE size <= $most_members)
ORDER BY panel
