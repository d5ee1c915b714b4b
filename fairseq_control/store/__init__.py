"""What is kept on disk: model folders, and the pretrained models that they build on."""
