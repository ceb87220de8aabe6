"""`syclspec serve`: the site on a loopback port, linted, run and rebuilt at each save."""
