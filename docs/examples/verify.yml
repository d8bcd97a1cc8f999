# One job. Require the job `fable` itself: a fork's token can post no check, so a required fable/evidence would wait for ever.
name: fable

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited includes a new base branch
  merge_group:

concurrency: # a new push ends the run for the commit before it
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  fable:
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the evidence
      checks: write
      statuses: write # where check runs are refused
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: OWNER/git-fable@COMMIT
        with:
          page: ${{ runner.temp }}/proof.html
          comment: true
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: proof
          path: ${{ runner.temp }}/proof.html
