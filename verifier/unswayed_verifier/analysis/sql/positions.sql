-- From `said` and `spellings` to one row for each member and question. From here on a stance is its `code`.
CREATE TEMP TABLE numbers AS SELECT DISTINCT code, number FROM spellings WHERE number IS NOT NULL;

-- A `sight` is a list of names that some answers had seen.
CREATE TEMP TABLE sights AS
SELECT row_number() OVER ()::INTEGER AS sight, saw FROM (SELECT DISTINCT saw FROM said WHERE saw IS NOT NULL);

CREATE TEMP TABLE stated AS
SELECT question, seat, entry, round, status, assumed, unreadable, unread, sight, confidence, turn,
       code AS stance, number IS NOT NULL AS is_number
FROM said LEFT JOIN spellings ON spelling = said.stance LEFT JOIN sights USING (saw);

DROP TABLE said;

CREATE TEMP TABLE last_rounds AS SELECT question, max(round) AS last_round FROM stated GROUP BY question;

-- A panel gives numbers if nine in ten of its stances are numbers, and it was offered no list of choices. But unless numbers
-- were asked for, just two different ones, such as 0 and 1, stand for two choices.
CREATE TEMP TABLE kinds AS
SELECT panel, count(*) FILTER (is_number) > 0.9 * count(stance)
              AND coalesce(NOT bool_or(has_choices), count(DISTINCT stance) FILTER (is_number) <> 2) AS numeric
FROM questions LEFT JOIN stated USING (question)
GROUP BY panel;

-- Questions with the same wording and the same truth have one `topic`.
CREATE TEMP TABLE asked AS
SELECT question, panel, roster, batch, numeric, last_round,
       if(wording IS NULL, question, min(question) OVER (PARTITION BY wording, t.code)) AS topic,
       t.code AS truth, CASE WHEN numeric THEN t.number END AS true_number,
       o.code AS outcome, o.number AS outcome_number
FROM questions
JOIN kinds USING (panel)
LEFT JOIN spellings t ON t.spelling = questions.truth
LEFT JOIN spellings o ON o.spelling = questions.outcome
LEFT JOIN last_rounds USING (question);

-- The seats that each sight holds. That may include the viewer's own.
CREATE TEMP TABLE seats_seen AS
WITH names_seen AS (
    SELECT roster, sight, unnest(CASE WHEN saw = 'everyone' THEN names ELSE saw::JSON::VARCHAR[] END) AS name
    FROM (SELECT DISTINCT roster, sight FROM stated JOIN asked USING (question))
    JOIN sights USING (sight) JOIN rosters USING (roster)
)
SELECT DISTINCT roster, sight, seat FROM names_seen JOIN members USING (roster, name);

-- Each member's first answer of each round, up to the sixth.
CREATE TEMP TABLE turns AS
SELECT question, seat, round, arg_min_null(stance, entry) AS stance, arg_min(sight, entry) AS sight
FROM stated WHERE round <= 6 GROUP BY ALL;

-- Each member's first answer, their first of round 2, and their last of the last round.
CREATE TEMP TABLE positions AS
WITH picked AS (
    SELECT question, seat,
           arg_min(status, entry) AS first_status,
           arg_min(unreadable, entry) AS unreadable,
           arg_min(unread, entry) AS unread,
           arg_min_null(stance, entry) AS opening,
           min(round) = 1 AS from_the_start,
           CASE WHEN first_status = 'independent' THEN opening END AS blind,
           arg_min_null(stance, entry) FILTER (round = 2) AS second,
           arg_min(sight, entry) FILTER (round = 2) AS sight,
           bool_or(assumed AND round = 1) AS assumed_blind,
           count(*) FILTER (assumed AND round > 1) AS assumed_sights,
           arg_max_null(stance, entry) FILTER (round = last_round AND round > 1) AS final
    FROM stated JOIN asked USING (question)
    GROUP BY question, seat
)
SELECT picked.* RENAME (first_status AS status), b.number AS blind_number, f.number AS final_number
FROM picked LEFT JOIN numbers b ON b.code = blind LEFT JOIN numbers f ON f.code = final;

-- The stance with the most holders, or NULL in a tie: breaking the tie up and breaking it down then differ.
CREATE TEMP MACRO sole_commonest(stance, holders) AS
CASE WHEN arg_max(stance, (holders << 32) + stance) = arg_max(stance, (holders << 32) - stance)
     THEN arg_max(stance, (holders << 32) + stance) END;

CREATE TEMP VIEW votes AS
SELECT question, true AS is_blind, blind AS stance, blind_number AS number FROM positions WHERE blind IS NOT NULL
UNION ALL
SELECT question, false, final, final_number FROM positions WHERE final IS NOT NULL;

-- Each question, when blind and in the last round: its camps, its majority, and the summary of its numbers.
CREATE TEMP TABLE camps AS SELECT question, is_blind, stance, count(*) AS holders FROM votes GROUP BY ALL;

CREATE TEMP TABLE majorities AS
SELECT question, is_blind, sole_commonest(stance, holders) AS majority, sum(holders)::INTEGER AS voters,
       count(*) AS camps, sum(holders * (holders - 1))::DOUBLE AS equal_pairs,
       coalesce(sum(holders) FILTER (stance <> truth), 0)::DOUBLE AS wrong
FROM camps JOIN asked USING (question)
GROUP BY question, is_blind;

CREATE TEMP TABLE summaries AS
SELECT question, is_blind, count(number) AS voters, median(number) AS median, avg(number) AS mean,
       CASE WHEN min(number) < max(number) THEN stddev_samp(number) ELSE 0 END AS spread,
       avg(abs(number - true_number)) AS individual_error
FROM votes JOIN asked USING (question)
WHERE numeric
GROUP BY question, is_blind
HAVING count(number) > 1;
