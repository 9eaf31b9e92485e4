# Include this file, and set CC_SOURCE to the address from which pip can install cc.
.cc:
  image: python:3.12
  before_script:
    - pip install --quiet "$CC_SOURCE"

# For a job of your own that writes check.log, and whose image has Python: add `extends: .cc-triage`.
.cc-triage:
  after_script:
    - |
      if python3 -m venv /tmp/cc-ai && /tmp/cc-ai/bin/pip install --quiet "$CC_SOURCE"; then
          /tmp/cc-ai/bin/cc-ai triage check.log --no-model --history .cc-history.db --summary triage.md
      else
          echo "cc cannot be installed in this image. Extend .cc-gate in a later job instead." | tee triage.md
      fi
  cache:
    key: cc-$CI_JOB_NAME_SLUG
    paths: [.cc-history.db]
    when: always
  artifacts:
    when: on_failure
    paths: [triage.md]

# A job of its own, for any image. It reads the artifacts that CC_LOGS matches, and fails if a failure is new.
# For a history that all branches share, set CC_HISTORY to a PostgreSQL URL, and end CC_SOURCE with the extra.
.cc-gate:
  extends: .cc
  stage: .post
  when: always
  script:
    - cc-ai triage "${CC_LOGS:-**/*.log}" --no-model --history "${CC_HISTORY:-.cc-history.db}" --fail-on new --summary triage.md
  cache:
    key: cc-gate
    paths: [.cc-history.db]
    when: always
  artifacts:
    when: always
    paths: [triage.md]

# It needs a model's key among the project's variables.
.cc-review:
  extends: .cc
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - cc-ai review --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format gitlab > code-quality.json
  artifacts:
    when: always
    reports:
      codequality: code-quality.json
