"""SQLModel rows with their queries, and the migrations."""
