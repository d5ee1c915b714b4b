# conda env create -f environment.yml, then pip install .
# For a GPU, change cpu to cuda in the pytorch line. The recipes do that themselves.
name: fairseq-control
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch>=2.6=cpu*
  - filelock
  - jinja2
  - matplotlib-base>=3.8
  - nltk>=3.9
  - numba>=0.62
  - numpy>=2.1
  - sacrebleu>=2.4
  - sacremoses
  - safetensors>=0.4
  - scipy>=1.13
  - sentencepiece>=0.2
  - snowballstemmer>=2.2
  - spacy=3.8
  - tqdm
  - hypothesis
  - pytest
  - pip
  - setuptools
