"""One module of races per area; each has a function `races()`."""
