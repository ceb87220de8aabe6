"""Build, lint and run SYCL extension specifications."""
