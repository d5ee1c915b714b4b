"""Message catalogues: gettext PO, XLIFF and nested JSON. `translation.translate_catalogue` does the job.

`po`, `xliff` and `nested_json` each find a file's untranslated `messages`, and write translations into the
file without touching the rest of it. `masking` prepares a message for the translator, and `placeholders`
decides whether a program could use its translation.
"""
