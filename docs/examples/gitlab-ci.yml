fable:
  image: node:24
  interruptible: true # a new push ends the run for the commit before it
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git clone --depth 1 "$GIT_FABLE_SOURCE" /tmp/git-fable # the URL of git fable's repository
    - (cd /tmp/git-fable && npm install -g "./$(npm pack --silent)")
    # A job's token can push only if the project allows that, under CI/CD, job token permissions. Then drop --no-push.
    - git fable ci --no-push --page proof.html
  artifacts:
    when: always
    paths: [proof.html]
