-- Failed and unproven deliberations, with the gate, its first finding and what was decided.
SELECT d.id AS deliberation, d.opened, d.verdict, g.gate, g.verdict AS gate_verdict,
       min(f.entry) AS entry, first(f.message ORDER BY f.entry, f.message) AS finding,
       first(f.code ORDER BY f.entry, f.message) AS code, d.subject, d.outcome
FROM chosen d
JOIN gates g ON g.deliberation = d.id AND g.verdict IN ('fail', 'unproven')
LEFT JOIN findings f ON f.deliberation = d.id AND f.rule = g.gate AND f.severity = g.verdict
GROUP BY ALL
ORDER BY d.opened, d.id, g.gate
