name: Specifications

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  SYCLSPEC: git+URL-OF-THE-SYCLSPEC-REPOSITORY@TAG-OR-COMMIT

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2 # A pull request is checked out as a merge, whose first parent is its base.
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: pip install "$SYCLSPEC"

      - name: Lint, run and build
        run: syclspec check --device reference:all -j 4 --format github --junit-xml build/junit.xml

      - name: Summarise the change
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: syclspec diff HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the site and the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: syclspec
          path: |
            build/site
            build/results
            build/junit.xml

      # Remove the last two steps if the repository has no code scanning.
      - name: Write the findings as SARIF
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: syclspec lint --format sarif > lint.sarif || [ $? -eq 1 ]
      - if: ${{ !cancelled() && github.event_name == 'push' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: lint.sarif
