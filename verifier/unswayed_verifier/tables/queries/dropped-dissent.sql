-- Dissent that a synthesis dropped: an unlisted stance, an unaddressed divergence or an unrevealed answer.
SELECT f.deliberation, f.entry, f.severity, f.code, f.participant, a.stance, a.text AS answer, s.outcome, f.message
FROM findings f
JOIN chosen d ON d.id = f.deliberation
LEFT JOIN syntheses s ON s.entry = f.entry
LEFT JOIN answers a ON a.deliberation = f.deliberation AND a.participant = f.participant AND a.round = 1
WHERE f.code IN ('dropped-dissent', 'unaddressed', 'unrevealed')
QUALIFY row_number() OVER (PARTITION BY f.entry, f.message ORDER BY a.entry) = 1
ORDER BY f.entry, f.participant, f.message
