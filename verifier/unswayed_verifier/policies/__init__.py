"""A policy: a folder of SQL rules, each of whose rows is a violation."""
