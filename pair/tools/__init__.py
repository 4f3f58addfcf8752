"""What a model may do besides talk: tools, the loop that runs them, and the policy on commands."""
