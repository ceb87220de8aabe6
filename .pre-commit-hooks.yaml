- id: syclspec-lint
  name: syclspec lint
  description: Finds the faults in SYCL extension specifications, in reST or AsciiDoc.
  entry: syclspec lint
  language: python
  files: \.(rst|adoc|asciidoc)$
  # One process sees all the files, and uses every core by itself.
  require_serial: true
