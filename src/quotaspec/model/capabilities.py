"""What @needs: can ask for by name."""

import enum


class Capability(enum.StrEnum):
    CLUSTER_QUOTA = "cluster-quota"
    IMAGE_STREAMS = "image-streams"
    DEPLOYMENT_CONFIGS = "deployment-configs"
    OVERRIDE = "override"
    FLOORED_OVERRIDE = "openshift-override"
    PLAIN_OVERRIDE = "plain-override"
    NO_IMAGE_STREAMS = "no-image-streams"
    NO_DEFAULT_CLASS = "no-default-class"
    CUSTOM_KIND = "custom-kind"
    BARE_PROJECTS = "bare-projects"
    IMPERSONATION = "impersonation"
    DISRUPTION = "disruption"
