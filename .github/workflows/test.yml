name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  tox:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
        octave: [system, conda-forge]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: matrix.octave == 'system'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends octave libopenblas0
      - run: pip install tox && tox
      - run: tox -e browser
