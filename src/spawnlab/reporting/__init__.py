"""Results to text: terminal, HTML, Markdown, JUnit and workflow commands. Nothing here writes a file."""
