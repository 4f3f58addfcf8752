"""What a session changed in the code, the loose ends that it left, and whether the tests have run since."""
