"""Random operations on a real cluster, judged by laws that need no model of quotas."""
