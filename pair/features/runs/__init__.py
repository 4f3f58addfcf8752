"""Commands that the user ran, which tests are red or green, and the tests on save."""
