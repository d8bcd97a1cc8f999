name: git fable
description: Verifies a change afresh, pushes the evidence, and posts the verdict as check runs.
branding:
  icon: check-circle
  color: green

inputs:
  token:
    description: Fetches, pushes the evidence and posts the check runs. The commands under test never get it.
    default: ${{ github.token }}
  check:
    description: Run only this check or capture.
  save:
    description: Write this job's runs to this bundle for a later job, and publish nothing.
  from:
    description: Take the runs from this bundle or folder of bundles, and run none of the change's code.
  page:
    description: Write the proof page to this file.
  comment:
    description: With `true`, keep one comment with the verdict on the pull request. The job must be able to write to pull requests.
  setup-env:
    description: Names of variables that hold the job's token, and that `setup` alone gets, such as NODE_AUTH_TOKEN.
  signing-key:
    description: An SSH private key that signs the runs. It needs `from`, so that no test can read it.

runs:
  using: composite
  steps:
    - name: Build git fable
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node bin/build/prepare.mjs
    - name: git fable ci
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GIT_FABLE_SIGNING_KEY: ${{ inputs.signing-key }}
        FABLE_CHECK: ${{ inputs.check }}
        FABLE_SAVE: ${{ inputs.save }}
        FABLE_FROM: ${{ inputs.from }}
        FABLE_PAGE: ${{ inputs.page }}
        FABLE_COMMENT: ${{ inputs.comment == 'true' && '1' || '' }}
        FABLE_SETUP_ENV: ${{ inputs.setup-env }}
      run: |
        if [ -n "$GIT_FABLE_SIGNING_KEY" ] && [ -z "$FABLE_FROM" ]; then
          echo "error: signing-key needs from: a job that runs the tests must not hold the key." >&2
          exit 2
        fi
        for name in ${FABLE_SETUP_ENV//,/ }; do set -- "$@" "--setup-env=$name"; done
        exec node "$GITHUB_ACTION_PATH/bin/git-fable.cjs" ci ${FABLE_CHECK:+"--check=$FABLE_CHECK"} \
          ${FABLE_SAVE:+"--save=$FABLE_SAVE"} ${FABLE_FROM:+"--from=$FABLE_FROM"} ${FABLE_PAGE:+"--page=$FABLE_PAGE"} \
          ${GIT_FABLE_SIGNING_KEY:+--sign} ${FABLE_COMMENT:+--comment} "$@"
