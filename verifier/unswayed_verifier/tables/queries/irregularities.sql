-- Late answers, absences and discarded attempts.
WITH found AS (
    SELECT f.deliberation, f.entry, a.time, 'late' AS kind, f.participant, f.message AS reason
    FROM findings f JOIN answers a ON a.entry = f.entry WHERE f.code = 'late'
    UNION ALL SELECT deliberation, entry, time, 'absent', participant, reason FROM absences
    UNION ALL SELECT deliberation, entry, time, 'attempt', participant, reason FROM attempts
)
SELECT found.* FROM found JOIN chosen d ON d.id = found.deliberation
ORDER BY found.entry
