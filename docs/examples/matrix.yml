# Each job runs one check, and a last job judges their runs.
name: fable

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited includes a new base branch
  merge_group:

concurrency: # a new push ends the run for the commit before it
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        check: [unit, e2e, lint] # every check and capture of .fable/config.json
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: OWNER/git-fable@COMMIT
        with:
          check: ${{ matrix.check }}
          save: ${{ runner.temp }}/runs/job.bundle
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # a failed run is evidence too
        with:
          name: runs-${{ matrix.check }}
          path: ${{ runner.temp }}/runs
          overwrite: true

  judge:
    needs: run
    if: ${{ !cancelled() }} # a job that is skipped would satisfy a required check
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the evidence
      checks: write
      statuses: write # where check runs are refused
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: runs-*
          path: ${{ runner.temp }}/runs
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: OWNER/git-fable@COMMIT
        with:
          from: ${{ runner.temp }}/runs
