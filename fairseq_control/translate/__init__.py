"""What is done to text around the model: splitting, protecting and counting."""
