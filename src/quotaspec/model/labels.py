"""The names and labels by which quotaspec knows its own objects."""

NAMESPACE_NAME = r"qs-[0-9a-f]{8}-(?:[a-z]+-)?[0-9a-f]{8}"  # the run, a purpose if it is no scenario's, and chance
RUN = "quotaspec.io/run"
SCENARIO = "quotaspec.io/scenario"
CANARY = "quotaspec.io/canary"
KEPT = "quotaspec.io/kept"
HEARTBEAT = "quotaspec.io/heartbeat"
OVERRIDE_OPT_IN = "clusterresourceoverrides.admission.autoscaling.openshift.io/enabled"
NUDGE = "quotaspec.io/nudge"
MARK = "quotaspec.io/mark"
