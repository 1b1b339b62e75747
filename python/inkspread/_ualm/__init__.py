"""UALM: the estimator, and the orchestration of the core's steps behind it."""
