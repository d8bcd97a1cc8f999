pre-commit:
  commands:
    git-fable:
      run: git-fable hooks run pre-commit
pre-push:
  commands:
    git-fable:
      # Without files of its own, lefthook skips a command when the push changes none, as with an empty commit.
      run: 'git-fable hooks run pre-push -- "{1}" # {files}'
      files: git ls-files "*lefthook*"
      use_stdin: true
