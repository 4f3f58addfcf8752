"""The one client through which every model call goes."""
