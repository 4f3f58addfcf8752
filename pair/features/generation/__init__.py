"""`/gen`: having the model write a piece of code, a file or a scaffold."""
