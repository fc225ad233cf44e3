# Measures your own workloads before and after a pull request, on one runner, and gives `monobox compare`'s verdict.
# To use it, copy it to .github/workflows/ and set the four values under `env`.
#
# The verdict is in the run's summary, and in a comment unless the pull request is from a fork. The job that runs the
# pull request's code has no secret and cannot write, and the job that comments runs none of that code.
name: Compare

on: pull_request

env:
  # The address of monobox's repository, and the whole hash of the commit to measure with.
  MONOBOX_GIT: ""
  MONOBOX_COMMIT: ""
  # The folder of your workloads, and the strategies to measure them under.
  WORKLOADS: benchmarks
  STRATEGIES: mono,erased

permissions: {}

concurrency:
  group: monobox-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  measure:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - name: Check out the change, merged into its base
        uses: actions/checkout@v6
        with:
          path: change
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache@v5
        id: cache
        with:
          path: tools
          key: monobox-${{ runner.os }}-${{ runner.arch }}-${{ env.MONOBOX_COMMIT }}
      - name: Install monobox
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          cargo install --locked --root tools --git "${MONOBOX_GIT:?set it in this workflow}" \
            --rev "${MONOBOX_COMMIT:?set it in this workflow}"
      - name: Measure the base and the change
        run: |
          git -C change worktree add --quiet --detach ../base HEAD^1
          # A base that cannot be measured is not the change's fault.
          tools/bin/monobox bench "base/$WORKLOADS" -s "$STRATEGIES" --precision 2% --out results/base || true
          tools/bin/monobox bench "change/$WORKLOADS" -s "$STRATEGIES" --precision 2% --out results/change
      - name: Compare
        if: ${{ !cancelled() }}
        run: |
          mkdir -p results
          status=0
          if [[ ! -f results/change/results.json ]]; then
            echo "The change could not be measured. The log says why." >results/verdict.md
          elif [[ ! -f results/base/results.json ]]; then
            echo "The base could not be measured, so there is nothing to compare with." >results/verdict.md
          else
            tools/bin/monobox compare results/base results/change --format md >results/verdict.md || status=$?
          fi
          cat results/verdict.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: monobox-results
          path: |
            results/verdict.md
            results/*/index.html
            results/*/results.json

  comment:
    needs: measure
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      NUMBER: ${{ github.event.pull_request.number }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: monobox-results
      - name: Post the verdict, in the place of an earlier one
        run: |
          marker='<!-- monobox compare -->'
          { echo "$marker"; echo; cat verdict.md; } >comment.md
          issues=repos/$GITHUB_REPOSITORY/issues
          ours="select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\")))"
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq ".[] | $ours | .id" | tail -n 1)
          if [[ $earlier ]]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field body=@comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi
