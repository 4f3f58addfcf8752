"""One module for each API that Pair speaks. Each imports its provider's SDK, so it is loaded only when it is needed."""
