-- Breaches of the reveal order.
SELECT f.deliberation, f.entry, f.participant, d.reveal_order, f.message
FROM findings f
JOIN chosen d ON d.id = f.deliberation
WHERE f.rule = 'G3' AND f.severity = 'fail'
ORDER BY f.entry
