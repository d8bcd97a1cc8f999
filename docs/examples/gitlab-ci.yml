fable:
  image: node:20
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git clone --depth 1 "$GIT_FABLE_SOURCE" /tmp/git-fable # the URL of git fable's repository
    - (cd /tmp/git-fable && npm install -g "./$(npm pack --silent)")
    - git fable ci --no-push --page proof.html
  artifacts:
    when: always
    paths: [proof.html]
