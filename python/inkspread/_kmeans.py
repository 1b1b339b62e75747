class SplitMergeKMeans:
    """Not implemented yet."""
