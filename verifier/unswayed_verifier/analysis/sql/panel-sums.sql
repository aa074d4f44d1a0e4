-- For each panel and batch: its majority, and its numbers' errors, when blind and in the last round.
WITH graded AS (
    -- A tie is not right. One voice is no majority, except in a panel of one.
    SELECT question, is_blind, majority IS NOT DISTINCT FROM truth AS correct, majority IS NULL AS tied
    FROM majorities JOIN asked USING (question) JOIN panels USING (panel)
    WHERE truth IS NOT NULL AND voters >= least(2, size)
), errors AS (
    SELECT question, is_blind, spread, individual_error,
           abs(median - true_number) AS median_error, abs(mean - true_number) AS mean_error
    FROM summaries JOIN asked USING (question)
), spreads AS (
    -- The blind numbers of all the groups that had one question, whatever their panel or condition.
    SELECT topic, count(*) AS numbers, count(DISTINCT question) > 1 AS shared,
           CASE WHEN min(blind_number) < max(blind_number) THEN stddev_samp(blind_number) END AS spread,
           avg(abs(blind_number - true_number)) / 5 AS least_unit
    FROM positions JOIN asked USING (question)
    WHERE blind_number IS NOT NULL AND true_number IS NOT NULL
    GROUP BY topic
), units AS (
    -- An error divided by the spread of fewer than four numbers has no finite variance, so no interval would hold.
    SELECT topic, shared, numbers < 4 AND spread < least_unit AS rough, if(rough, least_unit, spread) AS size FROM spreads
), measured AS (
    SELECT panel, batch, truth, b.correct AS blind_right, b.tied, l.correct AS last_right, be AS before, le AS after,
           CASE WHEN be.mean_error IS NOT NULL THEN units.size END AS unit, shared, rough,
           CASE WHEN le.mean_error IS NOT NULL THEN unit END AS last_unit
    FROM asked
    LEFT JOIN units USING (topic)
    LEFT JOIN (FROM graded WHERE is_blind) b USING (question)
    LEFT JOIN (FROM graded WHERE NOT is_blind) l USING (question)
    LEFT JOIN (FROM errors WHERE is_blind) be USING (question)
    LEFT JOIN (FROM errors WHERE NOT is_blind) le USING (question)
), sums AS (
    SELECT panel, batch,
           count(truth) AS with_truth,
           count(blind_right) AS blind_graded,
           count(*) FILTER (blind_right) AS blind_correct,
           count(*) FILTER (tied) AS blind_ties,
           count(last_right) AS last_graded,
           count(*) FILTER (last_right) AS last_correct,
           count(blind_right = last_right) AS both_graded,
           count(*) FILTER (last_right AND NOT blind_right) AS gained,
           count(*) FILTER (blind_right AND NOT last_right) AS lost,
           count(before.spread) AS blind_spreads, sum(before.spread) AS blind_spread,
           count(after.spread) AS last_spreads, sum(after.spread) AS last_spread,
           count(before.mean_error) AS blind_errors,
           sum(before.median_error) AS blind_median_error,
           sum(before.mean_error) AS blind_mean_error,
           sum(before.individual_error) AS blind_individual_error,
           count(after.mean_error) AS last_errors,
           sum(after.median_error) AS last_median_error,
           sum(after.mean_error) AS last_mean_error,
           sum(after.individual_error) AS last_individual_error,
           -- The same in units of each question's blind spread, and their changes.
           count(unit) AS blind_units, count(unit) FILTER (shared) AS shared_units, count(unit) FILTER (rough) AS rough_units,
           sum(before.median_error / unit) AS blind_median_in_units,
           sum(before.mean_error / unit) AS blind_mean_in_units,
           sum(before.individual_error / unit) AS blind_individual_in_units,
           count(last_unit) AS last_units,
           sum(after.median_error / unit) AS last_median_in_units,
           sum(after.mean_error / unit) AS last_mean_in_units,
           sum(after.individual_error / unit) AS last_individual_in_units,
           sum((after.median_error - before.median_error) / unit) AS median_change_in_units,
           sum((after.mean_error - before.mean_error) / unit) AS mean_change_in_units,
           sum((after.individual_error - before.individual_error) / unit) AS individual_change_in_units
    FROM measured
    GROUP BY panel, batch
)
SELECT coalesce(COLUMNS(*), 0) FROM sums ORDER BY panel, batch
