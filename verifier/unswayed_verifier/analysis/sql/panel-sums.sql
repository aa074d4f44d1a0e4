-- For each panel and batch: its majority and its median, when blind and in the last round.
WITH votes AS (
    SELECT question, true AS is_blind, blind AS stance, blind_number AS number FROM positions WHERE blind IS NOT NULL
    UNION ALL
    SELECT question, false, final, final_number FROM positions WHERE final IS NOT NULL
), camps AS (
    SELECT question, is_blind, stance, count(*) AS holders FROM votes GROUP BY ALL
), majorities AS (
    -- A tie is not right. One voice is no majority, except in a panel of one.
    SELECT question, is_blind, sole_commonest(stance, holders) IS NOT DISTINCT FROM truth AS correct
    FROM camps JOIN asked USING (question) JOIN (SELECT panel, len(names) AS size FROM panels) USING (panel)
    WHERE truth IS NOT NULL
    GROUP BY question, is_blind, truth, size
    HAVING sum(holders) >= least(2, size)
), medians AS (
    SELECT question, is_blind, stddev_samp(number) AS spread, abs(median(number) - true_number) AS error
    FROM votes JOIN asked USING (question)
    WHERE numeric
    GROUP BY question, is_blind, true_number
    HAVING count(number) > 1
)
SELECT panel, batch,
       count(truth) AS with_truth,
       count(b.correct) AS blind_graded,
       count(*) FILTER (b.correct) AS blind_correct,
       count(l.correct) AS last_graded,
       count(*) FILTER (l.correct) AS last_correct,
       count(b.correct = l.correct) AS both_graded,
       count(*) FILTER (l.correct AND NOT b.correct) AS gained,
       count(*) FILTER (b.correct AND NOT l.correct) AS lost,
       count(bm.spread) AS blind_spreads, coalesce(sum(bm.spread), 0) AS blind_spread,
       count(lm.spread) AS last_spreads, coalesce(sum(lm.spread), 0) AS last_spread,
       count(bm.error) AS blind_errors, coalesce(sum(bm.error), 0) AS blind_error,
       count(lm.error) AS last_errors, coalesce(sum(lm.error), 0) AS last_error
FROM asked
LEFT JOIN (FROM majorities WHERE is_blind) b USING (question)
LEFT JOIN (FROM majorities WHERE NOT is_blind) l USING (question)
LEFT JOIN (FROM medians WHERE is_blind) bm USING (question)
LEFT JOIN (FROM medians WHERE NOT is_blind) lm USING (question)
GROUP BY panel, batch
ORDER BY panel, batch
