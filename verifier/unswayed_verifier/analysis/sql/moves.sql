-- Each member's stance in rounds 1 and 2, and whom they saw between. A stance is its number in a panel that gives
-- numbers, and otherwise its code. NaN is none.
SELECT panel, question, seat, coalesce(sight, 0) AS sight,
       coalesce(if(numeric, o.number, opening), 'NaN') AS before,
       coalesce(if(numeric, s.number, second), 'NaN') AS after,
       coalesce(if(numeric, true_number, truth), 'NaN') AS truth
FROM positions
JOIN asked USING (question)
LEFT JOIN numbers o ON o.code = opening
LEFT JOIN numbers s ON s.code = second
WHERE from_the_start AND last_round > 1 AND NOT $pooled AND panel IN (SELECT panel FROM panels WHERE size <= $most_members)
ORDER BY panel
