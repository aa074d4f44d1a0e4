-- Each decision to retire or keep a voice, with the record that stood behind it.
SELECT r.deliberation, r.entry, r.time, r.voice, r.decision, r.reason, r.tick, r.wins, r.winless, r.window_size,
       r.eligible
FROM retirements r
JOIN chosen d ON d.id = r.deliberation
ORDER BY r.entry
