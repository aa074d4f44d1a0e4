-- Where blind stances differed and the panel came to a result: each blind stance, and those of the members with a role.
-- Stances are as in moves.sql. A panel that gives numbers has one row a question, whose `stance` is the blind median.
WITH claims AS (
    SELECT question, seat, 'first' AS role, -turn::DOUBLE AS strength FROM stated WHERE turn IS NOT NULL
    UNION ALL
    SELECT question, seat, 'confident', confidence FROM stated WHERE round = 1 AND confidence IS NOT NULL
    UNION ALL
    SELECT question, seat, 'senior', p.status
    FROM participants p
    JOIN questions q ON q.id = p.deliberation
    JOIN members m ON m.roster = q.roster AND m.name = p.participant
    WHERE p.status IS NOT NULL
), holders AS (
    -- A role has one holder, who is ahead of at least one other. A tie gives it to nobody.
    SELECT question, role, min(seat) AS seat
    FROM claims
    JOIN (SELECT question, role, max(strength) AS strength FROM claims GROUP BY ALL HAVING count(*) > 1)
    USING (question, role, strength)
    GROUP BY ALL
    HAVING min(seat) = max(seat)
), roles AS (
    SELECT question,
           min(held) FILTER (role = 'first') AS first,
           min(held) FILTER (role = 'confident') AS confident,
           min(held) FILTER (role = 'senior') AS senior
    FROM (
        SELECT question, role, if(numeric, blind_number, blind) AS held
        FROM holders JOIN positions USING (question, seat) JOIN asked USING (question)
    )
    GROUP BY question
), contests AS (
    -- The result is the recorded outcome, if that is one of the blind stances, and otherwise the last round's majority.
    SELECT panel, question, c.stance::DOUBLE AS stance, c.holders, NULL::DOUBLE AS mean, NULL::DOUBLE AS spread,
           truth::DOUBLE AS truth, coalesce(concluded.stance, l.majority)::DOUBLE AS result
    FROM (FROM camps WHERE is_blind) c
    JOIN (SELECT question FROM majorities WHERE is_blind AND camps > 1) USING (question)
    JOIN asked USING (question)
    LEFT JOIN (FROM majorities WHERE NOT is_blind AND voters > 1) l USING (question)
    LEFT JOIN (SELECT question, stance FROM camps JOIN asked USING (question) WHERE is_blind AND stance = outcome) concluded
    USING (question)
    WHERE NOT numeric
    UNION ALL
    SELECT panel, question, b.median, b.voters, b.mean, b.spread, true_number, coalesce(outcome_number, l.median)
    FROM (FROM summaries WHERE is_blind AND spread > 0) b
    JOIN asked USING (question)
    LEFT JOIN (FROM summaries WHERE NOT is_blind) l USING (question)
)
SELECT panel, question, stance, holders, result, coalesce(COLUMNS('^(mean|spread|truth|first|confident|senior)'), 'NaN')
FROM contests JOIN roles USING (question)
WHERE result IS NOT NULL
ORDER BY panel, question, stance
