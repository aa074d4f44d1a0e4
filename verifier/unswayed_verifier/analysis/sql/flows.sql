-- How members' stances went from round to round: by stance, and by whether it was right.
CREATE TEMP MACRO stance_label(stance, is_numeric, number, middle, label) AS
CASE WHEN stance IS NULL THEN '(no stance)'
     WHEN NOT is_numeric THEN coalesce(label, '(another)')
     WHEN number > middle THEN 'above first median'
     WHEN number = middle THEN 'at first median'
     WHEN number < middle THEN 'below first median'
     ELSE '(another)' END;

CREATE TEMP MACRO truth_label(stance, truth) AS
CASE WHEN truth IS NULL THEN NULL WHEN stance IS NULL THEN '(no stance)' WHEN stance = truth THEN 'right' ELSE 'wrong' END;

WITH first_medians AS (
    SELECT question, median(number) AS middle
    FROM turns JOIN asked USING (question) JOIN numbers ON code = stance WHERE numeric AND round = 1 GROUP BY question
), steps AS (
    -- Equal steps are counted before they are put into words.
    SELECT panel, numeric, truth, middle, a.round, a.stance AS before, b.stance AS after, count(*) AS answers
    FROM turns a
    JOIN (SELECT * REPLACE (round - 1 AS round) FROM turns WHERE round > 1) b USING (question, seat, round)
    JOIN asked USING (question)
    LEFT JOIN first_medians USING (question)
    GROUP BY ALL
), commonest AS (
    SELECT panel, stance FROM turns JOIN asked USING (question)
    WHERE stance IS NOT NULL AND NOT numeric
    GROUP BY panel, stance
    QUALIFY row_number() OVER (PARTITION BY panel ORDER BY count(*) DESC, stance) <= 6
), labels AS (
    SELECT panel, stance, min(spelling) AS label FROM commonest JOIN spellings ON code = stance GROUP BY ALL
), counted AS (
    SELECT steps.panel, round, sum(answers) AS answers,
           stance_label(before, numeric, nb.number, middle, b.label) AS stance_before,
           stance_label(after, numeric, na.number, middle, a.label) AS stance_after,
           truth_label(before, truth) AS truth_before, truth_label(after, truth) AS truth_after
    FROM steps
    LEFT JOIN numbers nb ON nb.code = before
    LEFT JOIN numbers na ON na.code = after
    LEFT JOIN labels b ON b.panel = steps.panel AND b.stance = before
    LEFT JOIN labels a ON a.panel = steps.panel AND a.stance = after
    GROUP BY ALL
)
SELECT panel, 'stance', round, stance_before, stance_after, sum(answers) FROM counted GROUP BY ALL
UNION ALL
SELECT panel, 'truth', round, truth_before, truth_after, sum(answers) FROM counted
WHERE truth_before IS NOT NULL GROUP BY ALL
ORDER BY ALL
