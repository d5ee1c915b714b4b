"""DeepL's protocol, after its published OpenAPI specification."""
