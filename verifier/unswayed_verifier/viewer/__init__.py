"""`unswayed view`: pages for an auditor, made on this machine from verified evidence. They run no script."""
