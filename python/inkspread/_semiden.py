class SemiDen:
    """Not implemented yet."""
