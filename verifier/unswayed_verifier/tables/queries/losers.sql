-- Each losing candidate, beside the winner and the reason.
SELECT l.deliberation, l.tick, l.entry, l.voice, l.text, w.voice AS winner, w.text AS winner_text, l.reason
FROM candidates l
JOIN chosen d ON d.id = l.deliberation
LEFT JOIN (FROM candidates WHERE selected) w ON w.entry = l.entry
WHERE NOT l.selected
ORDER BY l.entry, l.position
