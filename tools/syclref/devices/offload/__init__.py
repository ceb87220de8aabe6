"""What the `dpctl` and `cuda` devices share. Both hand unchecked code to a driver, which runs it in the background."""
