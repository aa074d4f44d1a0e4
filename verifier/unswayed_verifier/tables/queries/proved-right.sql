-- Losing voices and outvoted panellists who proved right, with what prevailed, and whether a voice was retired.
WITH lasts AS (
    SELECT deliberation, participant, arg_max(gist, entry) AS gist, arg_max(stance, entry) AS stance
    FROM stanced WHERE deliberation IN (SELECT deliberation FROM settled WHERE what = 'truth')
    GROUP BY deliberation, participant
), camps AS (
    SELECT deliberation, gist, min(stance) AS stance, count(*) AS holders FROM lasts GROUP BY deliberation, gist
), results AS (
    -- An outcome, where it is the truth or someone's stance. Else the one commonest last stance, if there is one.
    SELECT deliberation, gist, stance, 1 AS preference FROM settled o
    WHERE what = 'outcome' AND (deliberation, gist) IN (
        SELECT deliberation, gist FROM stanced UNION SELECT deliberation, gist FROM settled WHERE what = 'truth')
    UNION ALL
    SELECT deliberation, any_value(gist), any_value(stance), 2
    FROM (FROM camps QUALIFY holders = max(holders) OVER (PARTITION BY deliberation))
    GROUP BY deliberation HAVING count(*) = 1
), outvoted AS (
    SELECT a.deliberation, a.entry, 'panellist' AS kind, a.participant AS who, NULL::BIGINT AS tick, a.text,
           t.stance AS truth, r.stance AS prevailed, l.gist <> t.gist AS gave_way, false AS retired
    FROM stanced a
    JOIN settled t ON t.deliberation = a.deliberation AND t.what = 'truth' AND t.gist = a.gist
    JOIN (FROM results QUALIFY preference = min(preference) OVER (PARTITION BY deliberation)) r
         ON r.deliberation = a.deliberation AND r.gist <> t.gist
    JOIN lasts l ON l.deliberation = a.deliberation AND l.participant = a.participant
    QUALIFY a.entry = min(a.entry) OVER (PARTITION BY a.deliberation, a.participant)
), sequels AS (
    -- Each stream, with itself and all those that go on from it.
    WITH RECURSIVE line (stream, sequel) AS (
        SELECT deliberation, deliberation FROM hindsights WHERE tick IS NOT NULL
        UNION SELECT stream, d.id FROM line JOIN deliberations d ON d.continues = sequel
    )
    FROM line
), losing AS (
    SELECT c.deliberation, c.entry, 'voice', c.voice, c.tick, c.text, NULL, w.voice, NULL,
           EXISTS (SELECT 1 FROM sequels s JOIN retirements r ON r.deliberation = s.sequel
                   WHERE s.stream = c.deliberation AND lower(r.voice) = lower(c.voice) AND r.decision = 'retire')
    FROM hindsights h
    JOIN candidates c ON c.deliberation = h.deliberation AND c.tick = h.tick AND list_contains(h.right_voices, c.voice)
    LEFT JOIN (FROM candidates WHERE selected) w ON w.entry = c.entry
    WHERE h.stands AND NOT c.selected
)
SELECT found.*, d.subject FROM (FROM outvoted UNION ALL FROM losing) found
JOIN chosen d ON d.id = found.deliberation
ORDER BY found.entry, who
