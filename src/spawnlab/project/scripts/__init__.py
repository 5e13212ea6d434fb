"""Programs that put a question to a project's own tools. They run its code, and so only in the sandbox."""
