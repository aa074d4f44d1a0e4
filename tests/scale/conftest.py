from postgres_support import cluster, postgres  # noqa: F401
