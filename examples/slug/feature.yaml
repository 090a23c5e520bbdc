# Three agents, a build gate and a fix step. In a copy of this folder:
#   git init && git add . && git commit -m start
#   tiller workflow run feature.yaml --var task='Make slug.sh do what its comment says.'
version: "1.0"
name: slug
swarm:
  pattern: dag
  timeoutMs: 900000
  idleNudge:
    nudgeAfterMs: 30000
    escalateAfterMs: 300000

agents:
  - name: planner
    cli: claude
    preset: analyst # one-shot: it answers and exits
    role: You plan small changes, and edit nothing.
  - name: developer
    cli: codex --no-daemon --sandbox workspace-write
    role: You write portable shell.
  - name: reviewer
    cli: claude
    role: You review changes, and edit nothing.

workflows:
  - name: feature
    preflight:
      - command: git status --porcelain
        failIf: non-empty
        description: the checkout is clean
    steps:
      - name: plan
        agent: planner
        task: |
          Plan this change in at most five lines, then write PLAN_READY.
          {{task}}
        verification: { type: output_contains, value: PLAN_READY }

      - name: implement
        agent: developer
        dependsOn: [plan]
        task: |
          Carry out this plan.
          {{steps.plan.output}}
        verification: { type: custom, value: "! git diff --quiet" }

      - name: build
        type: deterministic
        dependsOn: [implement]
        command: sh -n slug.sh && ./test.sh 2>&1
        failOnError: false # a failure is for the next step

      - name: fix
        agent: developer
        dependsOn: [build]
        task: |
          Mend slug.sh if any test has failed below. Leave the tests alone.
          {{steps.build.output}}
        retries: 1
        verification: { type: custom, value: git diff --quiet test.sh && ./test.sh }

      - name: diff
        type: deterministic
        dependsOn: [fix]
        command: git diff

      - name: review
        agent: reviewer
        dependsOn: [diff]
        task: |
          Review this diff in at most five lines, then write REVIEW_DONE.
          {{steps.diff.output}}
        verification: { type: output_contains, value: REVIEW_DONE }
