name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  make:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.14", target: test }
          - { os: ubuntu-24.04-arm, python: "3.12", target: test }
          - { os: macos-latest, python: "3.13", target: test }
          - { os: windows-latest, python: "3.13", target: test }
          - { os: ubuntu-latest, python: "3.11", target: test-lowest }
          - { os: ubuntu-latest, python: "3.11", target: wheels }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Windows'
        run: choco install make --no-progress
      - run: make ${{ matrix.target }} PYTHON=python

  full:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # Ubuntu's browsers are snaps
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
