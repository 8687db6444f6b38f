# A self-check on every push. It is no grade: whoever can push here can change its rules.
name: greencheck
on: [push, workflow_dispatch]
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  self-check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "@python@"
@steps@      - name: Install the grader
        run: python -I -m pip install --quiet .github/greencheck/@wheel@ @pip@
      - name: Check the work
        run: greencheck-grade bundle run github .github/greencheck/lab.json
