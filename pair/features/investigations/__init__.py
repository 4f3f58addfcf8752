"""`/investigate`: finding the commit or hunk that broke a test, and trying a fix."""
