-- For each pair of members and batch, over the questions that both answered blind.
WITH blind AS (
    SELECT question, panel, batch, seat, blind AS stance,
           CASE WHEN numeric THEN blind_number - true_number ELSE (blind <> truth)::DOUBLE END AS error
    FROM positions JOIN asked USING (question)
    WHERE blind IS NOT NULL AND NOT $pooled AND panel IN (SELECT panel FROM panels WHERE size <= $most_members)
), shared AS (
    -- A stance that only one member ever holds adds nothing to agreement, so from here on it is NULL.
    SELECT panel, stance FROM blind GROUP BY ALL HAVING min(seat) < max(seat)
), compared AS (
    SELECT question, panel, batch, seat, shared.stance, error FROM blind LEFT JOIN shared USING (panel, stance)
), pairs AS NOT MATERIALIZED (
    SELECT a.panel, a.batch, a.seat AS one, b.seat AS other, a.stance AS ones, b.stance AS others,
           CASE WHEN b.error IS NOT NULL THEN a.error END AS x, CASE WHEN a.error IS NOT NULL THEN b.error END AS y
    FROM compared a JOIN compared b ON a.question = b.question AND a.seat < b.seat
), habits AS (
    -- How often each of the two holds each stance. A row has either `ones` or `others`.
    SELECT panel, one, other, ones, others, count(*) AS times FROM pairs
    GROUP BY GROUPING SETS ((panel, one, other, ones), (panel, one, other, others))
)
SELECT p.panel, p.one, p.other, batch,
       count(*) AS together,
       count(*) FILTER (p.ones = p.others) AS equal,
       -- How often each holds the stance that the other holds here. Its total is 2 n² times the agreement by chance.
       sum(coalesce(h.times, 0) + coalesce(g.times, 0))::DOUBLE AS chance,
       count(x) AS graded,
       count(*) FILTER (x <> 0) AS one_erred,
       count(*) FILTER (y <> 0) AS other_erred,
       coalesce(sum(x), 0) AS x, coalesce(sum(y), 0) AS y,
       coalesce(sum(x * x), 0) AS xx, coalesce(sum(y * y), 0) AS yy, coalesce(sum(x * y), 0) AS xy
FROM pairs p
LEFT JOIN habits h ON h.panel = p.panel AND h.one = p.one AND h.other = p.other AND h.ones = p.others
LEFT JOIN habits g ON g.panel = p.panel AND g.one = p.one AND g.other = p.other AND g.others = p.ones
GROUP BY p.panel, p.one, p.other, batch
ORDER BY p.panel, p.one, p.other, batch
