"""The labels by which quotaspec knows its own objects."""

RUN = "quotaspec.io/run"
SCENARIO = "quotaspec.io/scenario"
CANARY = "quotaspec.io/canary"
KEPT = "quotaspec.io/kept"
HEARTBEAT = "quotaspec.io/heartbeat"
OVERRIDE_OPT_IN = "clusterresourceoverrides.admission.autoscaling.openshift.io/enabled"
