"""The core of quotaspec: clusters, the API client, waiting and matching. It knows nothing of pytest."""

__version__ = "0.2.0"
