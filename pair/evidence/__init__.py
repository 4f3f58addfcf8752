"""The one checker of what a model says: by the evidence that it cites, in any language."""
