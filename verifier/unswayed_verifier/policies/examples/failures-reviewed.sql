-- Each failed or unproven deliberation was reviewed
-- `signed_off` is the decision of a review that counts: accept, reject or rerun, by someone outside the panel.
SELECT id AS deliberation, subject, outcome, verdict
FROM deliberations
WHERE verdict IN ('fail', 'unproven') AND signed_off IS NULL
ORDER BY id
