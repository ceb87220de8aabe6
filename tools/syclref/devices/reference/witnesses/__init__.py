"""Race checks for an array that is used in too many ways to have a shadow for each: all share one record."""
