"""The ways in which things go wrong. Each maps to one verdict or exit status."""


class QuotaspecError(Exception):
    """An error whose message is all that the user needs: it is shown without a traceback."""


class BadInput(QuotaspecError):
    """A mistake in a feature file or on the command line."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line  # within the table or YAML, from 1; 0 for the step itself


class CannotStore(BadInput):
    """The --out folder cannot be written to."""


class Mismatch(QuotaspecError, AssertionError):
    """The cluster did not do what a step expects."""

    def __init__(self, message: str = "", *, seen: str | None = None) -> None:
        super().__init__(message)
        # A known bug's symptom is looked for here, so that it cannot match the step's own expectation.
        self.seen = message if seen is None else seen


class Unsettled(Mismatch):
    """The controllers did not finish acting in time, so what the cluster shows cannot be trusted."""

    def __init__(self, message: str) -> None:
        super().__init__(message, seen="")


class Unchecked(QuotaspecError):
    """A When step was turned down and no Then step looked at that."""


class Missing(QuotaspecError):
    """The cluster lacks something that the scenario needs, so it is skipped."""


class Interference(QuotaspecError):
    """One of the cluster's own policies touched the scenario, so it cannot tell."""

    def __init__(self, message: str, *policies: str) -> None:
        super().__init__(message)
        self.policies = policies


class Broken(QuotaspecError):
    """Set-up or the connection failed, so nothing was learnt."""


class Slip(Broken):
    """The scenario does not say what its author meant, as with a name that it never used."""


class ClusterLost(Broken):
    """The cluster no longer answers, so the run stops."""


class NoCluster(QuotaspecError):
    """No usable cluster could be had."""


class UnknownGate(NoCluster):
    """The release has no feature gate of that name."""
