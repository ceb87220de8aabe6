"""Race checks for an array that is used in too many ways to have a shadow for each: 22 bytes hold all that matters."""
