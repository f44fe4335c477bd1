# Create it from the repository's root. The dependencies are those of pyproject.toml, at the pinned versions.
name: clinhelpers
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
