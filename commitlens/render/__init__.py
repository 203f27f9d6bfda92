"""Results to text, Markdown, JSON, CSV, workflow commands and HTML."""
