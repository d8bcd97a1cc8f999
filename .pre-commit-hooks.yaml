- id: git-fable-pre-commit
  name: git fable (plans and config)
  description: Checks that the staged plans, config and map are well formed. Needs git-fable on PATH.
  entry: git-fable hooks run pre-commit
  language: system
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
- id: git-fable-pre-push
  name: git fable (gate)
  description: Gates the first pushed branch, then publishes the evidence. Needs git-fable on PATH.
  entry: git-fable hooks run pre-push
  language: system
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
