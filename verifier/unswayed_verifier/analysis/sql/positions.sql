-- From `said` and `spellings` to one row for each member and question. From here on a stance is its `code`.
CREATE TEMP TABLE stated AS
SELECT question, seat, entry, round, status, unreadable, code AS stance, number
FROM said LEFT JOIN spellings ON spelling = said.stance;

DROP TABLE said;

-- A panel gives numbers if nine in ten of its stances are numbers, and it was offered no list of choices.
CREATE TEMP TABLE kinds AS
SELECT panel, count(number) > 0.9 * count(stance) AND NOT coalesce(bool_or(has_choices), false) AS numeric
FROM questions LEFT JOIN stated USING (question)
GROUP BY panel;

CREATE TEMP TABLE asked AS
SELECT question, panel, batch, numeric, code AS truth, CASE WHEN numeric THEN number END AS true_number, last_round
FROM questions
JOIN kinds USING (panel)
LEFT JOIN spellings ON spelling = questions.truth
LEFT JOIN (SELECT question, max(round) AS last_round FROM stated GROUP BY question) USING (question);

CREATE TEMP TABLE positions AS
WITH entries AS (
    SELECT question, seat, min(entry) AS first_entry, min(entry) FILTER (round = 2) AS second_entry,
           max(entry) FILTER (round = last_round AND round > 1) AS last_entry
    FROM stated JOIN asked USING (question)
    GROUP BY question, seat
)
SELECT e.question, e.seat, f.status, f.unreadable, f.stance AS opening, e.second_entry,
       CASE WHEN f.status = 'independent' THEN f.stance END AS blind,
       CASE WHEN f.status = 'independent' THEN f.number END AS blind_number,
       l.stance AS final, l.number AS final_number
FROM entries e
JOIN stated f ON f.entry = e.first_entry
LEFT JOIN stated l ON l.entry = e.last_entry;

-- The stance with the most holders, or NULL in a tie: breaking the tie up and breaking it down then differ.
CREATE TEMP MACRO sole_commonest(stance, holders) AS
CASE WHEN arg_max(stance, (holders << 32) + stance) = arg_max(stance, (holders << 32) - stance)
     THEN arg_max(stance, holders) END;

-- Each answer of round 2 whose author stood against the commonest first stance of those whom they had seen.
CREATE TEMP TABLE pressed AS
WITH seen AS (
    SELECT p.question, p.seat, unnest(a.saw) AS name
    FROM answers a JOIN positions p ON p.second_entry = a.entry
    WHERE p.blind IS NOT NULL
), peers AS MATERIALIZED (
    SELECT question, name, opening FROM positions JOIN asked USING (question) JOIN members USING (panel, seat)
    WHERE opening IS NOT NULL
), camps AS (
    SELECT question, seat, opening AS stance, count(*) AS holders
    FROM seen JOIN peers USING (question, name)
    GROUP BY ALL
), pulls AS (
    SELECT question, seat, sole_commonest(stance, holders) AS commonest FROM camps GROUP BY question, seat
)
SELECT p.question, p.seat, s.stance = commonest AS moved
FROM pulls
JOIN positions p USING (question, seat)
JOIN stated s ON s.entry = p.second_entry
WHERE p.blind <> commonest AND s.stance IS NOT NULL;
