-- How members' stances went from round to round, up to the sixth: by stance, and by whether it was right.
CREATE TEMP MACRO stance_label(stance, is_numeric, number, middle, label) AS
CASE WHEN stance IS NULL THEN '(no stance)'
     WHEN NOT is_numeric THEN coalesce(label, '(another)')
     WHEN number > middle THEN 'above first median'
     WHEN number = middle THEN 'at first median'
     WHEN number < middle THEN 'below first median'
     ELSE '(another)' END;

CREATE TEMP MACRO truth_label(stance, truth) AS
CASE WHEN truth IS NULL THEN NULL WHEN stance IS NULL THEN '(no stance)' WHEN stance = truth THEN 'right' ELSE 'wrong' END;

WITH turns AS (
    FROM stated WHERE entry IN (SELECT min(entry) FROM stated WHERE round <= 6 GROUP BY question, seat, round)
), steps AS (
    SELECT question, a.round, a.stance AS before, b.stance AS after, a.number AS from_number, b.number AS to_number
    FROM turns a JOIN turns b USING (question, seat)
    WHERE b.round = a.round + 1
), first_medians AS (
    SELECT question, median(number) AS middle
    FROM turns JOIN asked USING (question) WHERE numeric AND round = 1 GROUP BY question
), commonest AS (
    SELECT panel, stance FROM turns JOIN asked USING (question)
    WHERE stance IS NOT NULL AND NOT numeric
    GROUP BY panel, stance
    QUALIFY row_number() OVER (PARTITION BY panel ORDER BY count(*) DESC, stance) <= 6
), labels AS (
    SELECT panel, stance, min(spelling) AS label FROM commonest JOIN spellings ON code = stance GROUP BY ALL
), counted AS (
    SELECT asked.panel, round, count(*) AS answers,
           stance_label(before, numeric, from_number, middle, b.label) AS stance_before,
           stance_label(after, numeric, to_number, middle, a.label) AS stance_after,
           truth_label(before, truth) AS truth_before, truth_label(after, truth) AS truth_after
    FROM steps
    JOIN asked USING (question)
    LEFT JOIN first_medians USING (question)
    LEFT JOIN labels b ON b.panel = asked.panel AND b.stance = before
    LEFT JOIN labels a ON a.panel = asked.panel AND a.stance = after
    GROUP BY ALL
)
SELECT panel, 'stance', round, stance_before, stance_after, sum(answers) FROM counted GROUP BY ALL
UNION ALL
SELECT panel, 'truth', round, truth_before, truth_after, sum(answers) FROM counted
WHERE truth_before IS NOT NULL GROUP BY ALL
ORDER BY ALL
