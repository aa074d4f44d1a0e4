"""What the proposer and the verifier must agree on in a stream of voices. Pure."""
