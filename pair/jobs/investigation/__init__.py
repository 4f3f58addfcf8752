"""The work of `/investigate`: reproduce a failure, find what broke it, and try a fix."""
