"""Which models may word and judge: keeping the result of the checker's exam."""
