"""Reading what users write: manifests, tags, options and kubectl lines."""
