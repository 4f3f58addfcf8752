"""Which models may word and judge, and the marks under an answer that is wrong."""
