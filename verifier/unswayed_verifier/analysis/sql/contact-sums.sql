-- For each panel, member, source and batch: how often the member's first answer agrees with the source's, when it had
-- seen it and when both were blind. Where members are pooled, all count as one member and one source.
WITH first_sights AS (
    SELECT question, seat, arg_min(sight, entry) AS sight FROM stated WHERE round = 1 AND sight IS NOT NULL GROUP BY ALL
), openings AS (
    SELECT question, panel, roster, batch, numeric, seat, status, opening, number
    FROM positions JOIN asked USING (question) LEFT JOIN numbers ON code = opening
    WHERE opening IS NOT NULL AND (number IS NOT NULL OR NOT numeric) AND panel IN (
        SELECT panel FROM first_sights JOIN asked USING (question) JOIN panels USING (panel) WHERE size <= $most_members
    )
), meetings AS NOT MATERIALIZED (
    SELECT a, b, true AS saw
    FROM openings a JOIN first_sights USING (question, seat) JOIN seats_seen s USING (roster, sight)
    JOIN openings b ON b.question = a.question AND b.seat = s.seat AND b.seat <> a.seat
    WHERE a.status = 'contaminated'
    UNION ALL
    SELECT a, b, false FROM openings a JOIN openings b ON b.question = a.question AND b.seat <> a.seat
    WHERE a.status = 'independent' AND b.status = 'independent'
), gaps AS NOT MATERIALIZED (
    SELECT a.panel, a.question, a.batch, a.numeric, saw, a.seat AS member, b.seat AS source,
           CASE WHEN a.opening = b.opening THEN 0
                WHEN a.numeric THEN abs(a.number - b.number) / (abs(a.number) + abs(b.number))
                ELSE 1 END AS gap
    FROM meetings
), usual AS (
    -- Numbers are seldom equal, so two agree if they are as close as half of the blind pairs are.
    SELECT panel, median(gap) AS usual_gap FROM gaps WHERE numeric AND NOT saw GROUP BY panel
)
SELECT panel, if($pooled, 0, member) AS member, if($pooled, 0, source) AS source, batch,
       count(*) FILTER (saw) AS saw,
       count(*) FILTER (saw AND gap <= coalesce(usual_gap, 0)) AS saw_equal,
       count(*) FILTER (NOT saw) AS blind,
       count(*) FILTER (NOT saw AND gap <= coalesce(usual_gap, 0)) AS blind_equal
FROM gaps LEFT JOIN usual USING (panel)
GROUP BY 1, 2, 3, 4
ORDER BY 1, 2, 3, 4
