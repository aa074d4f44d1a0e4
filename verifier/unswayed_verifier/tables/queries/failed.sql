-- Failed and unproven deliberations, with the gate and its first finding.
SELECT d.id AS deliberation, d.opened, d.verdict, g.gate, g.verdict AS gate_verdict,
       min(f.entry) AS entry, first(f.message ORDER BY f.entry, f.message) AS finding,
       first(f.code ORDER BY f.entry, f.message) AS code
FROM chosen d
JOIN gates g ON g.deliberation = d.id AND g.verdict IN ('fail', 'unproven')
LEFT JOIN findings f ON f.deliberation = d.id AND f.rule = g.gate AND f.severity = g.verdict
GROUP BY ALL
ORDER BY d.opened, d.id, g.gate
