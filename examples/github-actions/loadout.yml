# Save this as .github/workflows/loadout.yml in a project that has a .loadout/ folder.
name: Loadout

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Loadout
        env:
          # A repository variable: Loadout's git URL with a commit, as in git+https://HOST/loadout.git#COMMIT.
          LOADOUT_SOURCE: ${{ vars.LOADOUT_SOURCE }}
        # Without --install-links, npm leaves a link to a clone that it then deletes.
        run: npm install --global --install-links "${LOADOUT_SOURCE:?set this repository variable to the git URL of Loadout}"
      - name: Let git read a private team hub
        env:
          TEAM_HUB_TOKEN: ${{ secrets.TEAM_HUB_TOKEN }}
        if: env.TEAM_HUB_TOKEN != ''
        run: git config --global "url.https://x-access-token:${TEAM_HUB_TOKEN}@github.com/.insteadOf" https://github.com/
      - name: Check the hub
        run: loadout check --project
