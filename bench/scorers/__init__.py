"""Fits the two scorers of UALM's automatic mode, cpp/ualm/auto/*_scorer.inc."""
