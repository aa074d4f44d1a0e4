"""The logs of Inspect, the framework for evaluations. Start at eval_log.py."""
