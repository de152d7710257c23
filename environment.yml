# micromamba create -f environment.yml    (or: conda env create -f environment.yml)
#
# cyvlfeat, the optional second back end for dense SIFT, has no Windows build. On Linux and macOS:
#     conda install -c conda-forge cyvlfeat setuptools
name: scenewords
channels:
  - conda-forge
dependencies:
  - python=3.15
  - pip
  - pip:  # Not every conda mirror has the libraries for this Python. pyproject.toml lists them.
      - -e .
