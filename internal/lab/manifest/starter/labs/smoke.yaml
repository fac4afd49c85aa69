# Clones each repository, plans an install and checks the plan. None of their code runs.
# These two are placeholders: list your own, then remove dryRun.
version: 1
title: Would the install work here?
dryRun: true
subject:
  repos:
    - url: https://git.example.com/acme/storefront.git
      public: true
    - url: git@git.example.com:acme/back-office.git # private by default, so its name is never stored
