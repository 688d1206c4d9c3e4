# Publishes the book on the branch gh-pages, once repository.url is set in _config.yml.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: true

jobs:
  publish:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that _config.yml names this repository
        id: address
        run: |
          address=$(yq '.repository.url' _config.yml)
          address=${address%/}
          address=${address%.git}
          here="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          if [ "${address,,}" = "${here,,}" ]; then
            echo "set=true" >> "$GITHUB_OUTPUT"
          else
            echo "::notice::To publish, set repository.url in _config.yml to $here"
          fi
      - uses: actions/setup-python@v5
        if: steps.address.outputs.set
        with:
          python-version: "3.11"
      - run: make book
        if: steps.address.outputs.set
      - name: Push the site
        if: steps.address.outputs.set
        working-directory: _build/html
        env:
          TOKEN: ${{ github.token }}
        run: |
          git init --quiet --initial-branch gh-pages
          git add --all
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --quiet --message "Publish $GITHUB_SHA"
          git push --quiet --force "https://x-access-token:$TOKEN@github.com/$GITHUB_REPOSITORY" gh-pages
