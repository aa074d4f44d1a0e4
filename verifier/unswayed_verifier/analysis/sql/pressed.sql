-- A set of members, as one bit for each seat. So `bit_count(a & b)` counts those who are in both sets.
CREATE TEMP MACRO set_of(seat) AS bitstring_agg(seat, 0, $last_seat);

-- Each answer of round 2 whose author stood against the commonest first stance of the others whom they had seen.
CREATE TEMP TABLE pressed AS
WITH viewers AS NOT MATERIALIZED (
    SELECT question, roster, seat, blind, second, sight FROM positions JOIN asked USING (question)
    WHERE blind IS NOT NULL AND second IS NOT NULL
), sets_seen AS (
    SELECT roster, sight, set_of(seat) AS seen FROM seats_seen GROUP BY ALL
), sets_holding AS (
    SELECT question, opening AS stance, set_of(seat) AS camp FROM positions WHERE opening IS NOT NULL GROUP BY ALL
), camps_seen AS (
    SELECT question, seat, blind, second, stance,
           bit_count(seen & camp)::BIGINT - CASE WHEN stance = blind THEN get_bit(seen, seat) ELSE 0 END AS holders
    FROM viewers JOIN sets_seen USING (roster, sight) JOIN sets_holding USING (question)
), pulls AS (
    SELECT question, seat, blind, second, sole_commonest(stance, holders) AS commonest
    FROM camps_seen
    GROUP BY question, seat, blind, second
    HAVING max(holders) > 0
)
SELECT question, seat, second = commonest AS moved FROM pulls WHERE blind <> commonest;
