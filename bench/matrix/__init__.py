"""Every public call, by rows, columns, shape and form of input, beside the fastest peer."""
