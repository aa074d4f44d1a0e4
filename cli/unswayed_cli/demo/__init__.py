"""`unswayed demo`. Only the models are scripted: the ledger, the verifier and the commands are the real ones."""
