# The job that runs the change's code has no key and can write nothing. The job that signs runs none of it.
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
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: OWNER/git-fable@COMMIT
        with:
          save: ${{ runner.temp }}/runs/job.bundle
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # a failed run is evidence too
        with:
          name: runs-all
          path: ${{ runner.temp }}/runs
          overwrite: true

  judge:
    needs: run
    if: ${{ !cancelled() }} # a job that is skipped would satisfy a required check
    runs-on: ubuntu-latest
    environment: fable-signing # holds the key; protect it, for a pull request can edit this file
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
          signing-key: ${{ secrets.FABLE_SIGNING_KEY }}
