-- The sums of pair-sums.sql for two members taken at random, which need no names. Each question counts as one pair: the
-- mean of all its own. There is a row for each panel and batch, when blind and in the last round.
WITH compared AS (
    SELECT question, is_blind, panel, batch, voters, equal_pairs / (voters * (voters - 1)) AS equal,
           CASE WHEN truth IS NOT NULL AND NOT numeric THEN wrong END AS wrong
    FROM majorities JOIN asked USING (question)
    WHERE voters > 1
), shares AS (
    SELECT question, is_blind, panel, stance, holders / voters AS share FROM camps JOIN compared USING (question, is_blind)
    WHERE is_blind
), habits AS (
    SELECT panel, stance, sum(share) AS times FROM shares GROUP BY ALL
), chances AS (
    SELECT question, is_blind, 2 * sum(share * times) AS chance FROM shares JOIN habits USING (panel, stance) GROUP BY ALL
), errors AS (
    SELECT question, is_blind, wrong / voters AS x, x AS xx, wrong * (wrong - 1) / (voters * (voters - 1)) AS xy
    FROM compared WHERE wrong IS NOT NULL
    UNION ALL
    SELECT question, is_blind, mean - true_number AS x,
           x * x + spread * spread * (voters - 1) / voters, x * x - spread * spread / voters
    FROM summaries JOIN asked USING (question) WHERE true_number IS NOT NULL
), sums AS (
    SELECT panel, is_blind::INTEGER AS is_blind, batch,
           count(*) AS together, sum(voters)::BIGINT AS voters, sum(equal) AS equal, sum(chance) AS chance,
           count(x) AS graded, count(*) FILTER (xx > 0) AS erred,
           sum(x) AS x, sum(x) AS y, sum(xx) AS xx, sum(xx) AS yy, sum(xy) AS xy
    FROM compared LEFT JOIN chances USING (question, is_blind) LEFT JOIN errors USING (question, is_blind)
    GROUP BY ALL
)
SELECT coalesce(COLUMNS(*), 0) FROM sums ORDER BY panel, is_blind, batch
